package depot;

public abstract class Stock {
    public String id;

    @Override
    public boolean equals(Object other) { return other instanceof Stock stock && id.equals(stock.id); }
}
