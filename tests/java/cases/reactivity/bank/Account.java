package bank;

import org.kie.api.definition.type.Modifies;

public class Account {
    private int balance;
    private String owner = "";
    private int step;

    public int getBalance() { return balance; }
    public void setBalance(int balance) { this.balance = balance; }
    public String getOwner() { return owner.toUpperCase(); }
    public void setOwner(String owner) { this.owner = owner.trim(); }
    public int getStep() { return step; }
    public void setStep(int step) { this.step = step; }

    public boolean isSolvent() { return balance >= 0; }
    public boolean covers(int amount) { return balance >= amount; }
    public void deposit(int amount) { balance += amount; }

    @Modifies({"balance"})
    public void withdraw(int amount) { balance -= amount; }
}
