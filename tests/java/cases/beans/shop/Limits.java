package shop;

public interface Limits {
    int BASE = 20;

    static long factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
}
