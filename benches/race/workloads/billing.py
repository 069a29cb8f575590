"""Usage records are parsed, priced and posted to statements: simple matches, and actions that do the work.

CLIPS has no decimals. How many reminders are left depends on the sums, the text and the collections.
"""

from .dice import Dice, scaled
from .writer import Writer

SERVICES = ["voice", "data", "text", "roaming", "storage", "fax", "relay", "video"]


def rules(w: Writer) -> None:
    w.imports(
        "java.math.BigDecimal",
        "java.math.RoundingMode",
        *(f"java.util.{name}" for name in ("ArrayList", "Collections", "HashMap", "List", "Map")),
    )
    w.declare("Tariff", "service:String rate:BigDecimal tax:BigDecimal")
    w.declare("Upload", "account:int text:String")
    w.declare("Usage", "account:int service:String reference:String units:BigDecimal")
    w.declare("Statement", "account:int total:BigDecimal lines:List sums:Map")
    w.declare("Reminder", "account:int text:String")
    w.rule(
        "read an upload",
        "$u : Upload($account : account, $text : text)",
        """for (String entry : $text.split(";")) {
           String[] cells = entry.split(",");
           String service = cells[0], code = cells[1], units = cells[2];
           String reference = code.trim().replace("-", "").toUpperCase();
           insert(new Usage($account, service.trim().toLowerCase(), reference, new BigDecimal(units.trim())));
           }
           insert(new Statement($account, BigDecimal.ZERO, new ArrayList(), new HashMap()));
           delete($u);""",
        salience=20,
    )
    w.rule(
        "charge for usage",
        """$u : Usage($account : account, $service : service, $reference : reference, $units : units)
           Tariff(service == $service, $rate : rate, $tax : tax)
           $s : Statement(account == $account)""",
        """BigDecimal net = $units.multiply($rate).setScale(2, RoundingMode.HALF_EVEN);
           BigDecimal gross = net.add(net.multiply($tax).divide(new BigDecimal(100), 2, RoundingMode.HALF_UP));
           BigDecimal before = (BigDecimal) $s.getSums().getOrDefault($service, BigDecimal.ZERO);
           $s.getSums().put($service, before.add(gross));
           $s.getLines().add($reference.substring(0, 6) + " " + $service + ": " + gross.toPlainString());
           modify($s) { setTotal($s.getTotal().add(gross)) }
           delete($u);""",
        salience=10,
    )
    w.rule(
        "send a statement",
        "$s : Statement($account : account, $total : total)",
        """List<String> lines = new ArrayList<String>($s.getLines());
           Collections.sort(lines);
           StringBuilder text = new StringBuilder("Account ").append($account);
           for (String line : lines) { text.append(" | ").append(line); }
           BigDecimal largest = BigDecimal.ZERO;
           for (Object sum : $s.getSums().values()) { largest = largest.max((BigDecimal) sum); }
           if (largest.add(largest).compareTo($total) > 0 && text.length() % 4 == 0) {
           insert(new Reminder($account, String.format("%s (%d services)", text.toString(), $s.getSums().size())));
           }
           delete($s);""",
    )


def write(w: Writer, dice: Dice, scale: float) -> None:
    def entry() -> str:
        reference = f"{dice.pick('abcdefgh')}{dice.pick('klmnpq')}-{dice.between(10000, 99999)}"
        return f"{dice.pick(SERVICES).title()}, {reference}, {dice.below(500)}.{dice.below(1000):03}"

    rules(w)
    for service in SERVICES:
        w.insert("Tariff", service=service, rate=f"0.{dice.between(100, 9999):04}", tax=dice.pick(["5.5", "19", "21"]))
    for account in range(scaled(20000, scale)):
        w.insert("Upload", account=account, text="; ".join(entry() for _ in range(dice.between(4, 12))))
        if account % 10 == 9:
            w.fire()
    w.fire()
