package library;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

public class Loan {
    public enum State { OPEN, REMINDED, BLOCKED }

    public static final int GRACE_DAYS = 14;

    private String member;
    private LocalDate due;
    private State state = State.OPEN;

    public String getMember() { return member; }
    public LocalDate getDue() { return due; }
    public State getState() { return state; }
    public void setState(State state) { this.state = state; }

    public long getDaysLate() { return ChronoUnit.DAYS.between(due, LocalDate.now()); }
    public void remind() { org.example.mail.Mailer.send(member, "Please return your book."); }

    @Override
    public String toString() { return "the loan of " + member; }
}
