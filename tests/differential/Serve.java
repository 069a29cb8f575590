import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;

/**
 * Keeps one JVM warm for many programs. Each line of input is {"rules": DRL, "scripts": [JSON Lines, ...]}. Each line of
 * output has an item for each script: the result of `verete run`, {"refused": why} or {"failed": why}.
 */
public final class Serve {
    static final int MOST_FIRINGS = 5_000;

    /** The latest rules, which shrinking plays with many scripts. */
    static Run.Rules compiled;
    static String compiledText;

    public static void main(String[] args) throws IOException {
        System.setErr(Run.DISCARD);
        System.setOut(Run.DISCARD);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Path file = Path.of(args[0]);
        for (String line; (line = input.readLine()) != null; ) {
            Map<String, Object> request = Run.Json.object(new Run.Json(line).value());
            List<String> results = results(file, (String) request.get("rules"), (List<?>) request.get("scripts"));
            Run.STDOUT.println(results.toString().replace('\n', ' '));
        }
    }

    static List<String> results(Path file, String text, List<?> scripts) throws IOException {
        try {
            if (!text.equals(compiledText)) {
                Files.writeString(file, text);
                compiled = new Run.Rules(List.of(file));
                compiledText = text;
            }
            return scripts.stream().map(script -> play(compiled, (String) script)).toList();
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            return Collections.nCopies(scripts.size(), Run.Json.write(Map.of("refused", e.toString())));
        }
    }

    static String play(Run.Rules rules, String script) {
        Run.Play play = null;
        try {
            play = new Run.Play(rules, true, MOST_FIRINGS);
            return play.play(rules.parse(script)).report();
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            return Run.Json.write(Map.of("failed", e.toString()));
        } finally {
            if (play != null) play.session.dispose();
        }
    }
}
