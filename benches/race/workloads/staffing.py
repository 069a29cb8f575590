"""Which jobs have every skill that they need, while workers come and go: `forall`, and `not` three deep."""

from .dice import Dice, scaled
from .writer import Writer

SKILLS, JOBS, WORKERS = 6, 6, 14  # in each team


def rules(w: Writer) -> None:
    w.declare("Team", "id:int")
    w.declare("Job", "id:int team:int")
    w.declare("Need", "id:int job:int skill:int")
    w.declare("Worker", "id:int team:int skill:int status:String")
    w.declare("Ready", "job:int")
    w.declare("Stalled", "team:int")
    w.declare("Complete", "team:int")
    need, worker = "Need(job == $j, $s : skill)", 'Worker(team == $t, skill == $s, status == "present")'
    clips_need, clips_worker = "(Need (job ?j) (skill ?s))", "(Worker (team ?t) (skill ?s) (status present))"
    lack, clips_lack = f"{need} and not {worker}", f"(and {clips_need} (not {clips_worker}))"
    job, clips_job = "Job(team == $t, $j : id)", "(Job (team ?t) (id ?j))"

    def track(
        mark: str, field: str, subject: tuple[str, str], holds: tuple[str, str], fails: tuple[str, str], salience: int
    ) -> None:
        """Keeps a fact of type `mark` for as long as a condition holds. Each pair is in DRL and in CLIPS."""
        name = field[0]
        pattern, clips_pattern = f"{mark}({field} == ${name})", f"({mark} ({field} ?{name}))"
        w.rule(
            f"now {mark.lower()}",
            f"{subject[0]}\n{holds[0]}\nnot {pattern}",
            f"insert(new {mark}(${name}));",
            f"{subject[1]}\n{holds[1]}\n(not {clips_pattern})",
            f"(assert {clips_pattern})",
            salience,
        )
        w.rule(
            f"no longer {mark.lower()}",
            f"{subject[0]}\n{fails[0]}\n$m : {pattern}",
            "delete($m);",
            f"{subject[1]}\n{fails[1]}\n?m <- {clips_pattern}",
            "(retract ?m)",
            salience,
        )

    team = ("Team($t : id)", "(Team (id ?t))")
    track(
        "Ready",
        "job",
        ("Job($j : id, $t : team)", "(Job (id ?j) (team ?t))"),
        (f"forall({need} {worker})", f"(forall {clips_need} {clips_worker})"),
        (f"exists({lack})", f"(exists {clips_lack})"),
        salience=10,
    )
    track(
        "Stalled",
        "team",
        team,
        (f"not({job} and not({lack}))", f"(not (and {clips_job} (not {clips_lack})))"),
        (f"exists({job} and Ready(job == $j))", f"(exists {clips_job} (Ready (job ?j)))"),
        salience=0,
    )
    track(
        "Complete",
        "team",
        team,
        (f"forall({job} Ready(job == $j))", f"(forall {clips_job} (Ready (job ?j)))"),
        (f"exists({job} and not Ready(job == $j))", f"(exists {clips_job} (not (Ready (job ?j))))"),
        salience=0,
    )


def write(w: Writer, dice: Dice, scale: float) -> None:
    rules(w)
    teams = scaled(200, scale)
    statuses = [dice.pick(["present", "away"]) for _ in range(teams * WORKERS)]
    for team in range(teams):
        w.insert("Team", id=team)
    for i, status in enumerate(statuses):
        w.insert("Worker", f"w{i}", id=i, team=i // WORKERS, skill=i % SKILLS, status=status)
        w.end_round()

    def add_need(ident: int, job: int) -> tuple[int, int]:
        w.insert("Need", f"n{ident}", id=ident, job=job, skill=dice.below(SKILLS))
        return ident, job

    needs: list[tuple[int, int]] = []
    for job in range(teams * JOBS):
        w.insert("Job", id=job, team=job // JOBS)
        for _ in range(dice.between(2, 4)):
            needs.append(add_need(len(needs), job))
        w.end_round()
    w.fire()
    for step in range(scaled(40000, scale)):
        if dice.below(5):
            i = dice.below(len(statuses))
            statuses[i] = dice.other(["present", "away"], statuses[i])
            w.modify("Worker", f"w{i}", i, "status", statuses[i])
        else:
            i = dice.below(len(needs))
            old, job = needs[i]
            w.delete("Need", f"n{old}", old)
            needs[i] = add_need(len(needs) + step, job)
        if step % 5 == 4:
            w.fire()
            w.end_round()
    w.fire()
