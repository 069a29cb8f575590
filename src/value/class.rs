//! The names and the hierarchy of the library's classes. Their members are in `library`.

/// Each row gives a class's package, its type parameters as letters, and its direct supertypes besides `Object`.
macro_rules! classes {
    ($($class:ident $package:literal $parameters:literal [$($parent:ident),*];)*) => {
        /// A class or interface of Java's library that has no variant of its own in [`Type`](super::Type).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(clippy::enum_variant_names, clippy::upper_case_acronyms, reason = "the names are Java's")]
        pub(crate) enum Class {
            $($class),*
        }

        impl Class {
            pub(crate) const ALL: &[Self] = &[$(Self::$class),*];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$class => stringify!($class)),*
                }
            }

            pub(crate) fn package(self) -> &'static str {
                match self {
                    $(Self::$class => $package),*
                }
            }

            /// One letter for each type parameter.
            pub(crate) fn parameters(self) -> &'static str {
                match self {
                    $(Self::$class => $parameters),*
                }
            }

            pub(crate) fn parents(self) -> &'static [Self] {
                match self {
                    $(Self::$class => &[$(Self::$parent),*]),*
                }
            }
        }
    };
}

classes! {
    Object "java.lang" "" [];
    Number "java.lang" "" [];
    Comparable "java.lang" "T" [];
    CharSequence "java.lang" "" [];
    Enum "java.lang" "T" [Comparable];
    StringBuilder "java.lang" "" [CharSequence];
    Class "java.lang" "T" [];
    Math "java.lang" "" [];
    System "java.lang" "" [];
    Iterable "java.lang" "E" [];
    PrintStream "java.io" "" [];
    MathContext "java.math" "" [];
    Period "java.time" "" [];
    Duration "java.time" "" [Comparable];
    DateTimeFormatter "java.time.format" "" [];
    Locale "java.util" "" [];
    Thread "java.lang" "" [];
    BigInteger "java.math" "" [Number, Comparable];
    LocalTime "java.time" "" [Comparable];
    Instant "java.time" "" [Comparable];
    ZonedDateTime "java.time" "" [Comparable];
    OffsetDateTime "java.time" "" [Comparable];
    ZoneId "java.time" "" [];
    ZoneOffset "java.time" "" [ZoneId];
    Date "java.util" "" [Comparable];
    Calendar "java.util" "" [Comparable];
    TimeUnit "java.util.concurrent" "" [];
    DateFormat "java.text" "" [];
    SimpleDateFormat "java.text" "" [DateFormat];
    DecimalFormat "java.text" "" [];
    StringJoiner "java.util" "" [];
    TemporalAdjuster "java.time.temporal" "" [];
    TemporalAdjusters "java.time.temporal" "" [];
    Normalizer "java.text" "" [];
    NormalizerForm "java.text" "" [];
    Random "java.util" "" [];
    UUID "java.util" "" [];
    Pattern "java.util.regex" "" [];
    Matcher "java.util.regex" "" [];
    AtomicBoolean "java.util.concurrent.atomic" "" [];
    AtomicInteger "java.util.concurrent.atomic" "" [];
    AtomicLong "java.util.concurrent.atomic" "" [];
    AtomicReference "java.util.concurrent.atomic" "V" [];

    Throwable "java.lang" "" [];
    Exception "java.lang" "" [Throwable];
    InterruptedException "java.lang" "" [Exception];
    IOException "java.io" "" [Exception];
    ParseException "java.text" "" [Exception];
    RuntimeException "java.lang" "" [Exception];
    ArithmeticException "java.lang" "" [RuntimeException];
    ClassCastException "java.lang" "" [RuntimeException];
    IllegalArgumentException "java.lang" "" [RuntimeException];
    NumberFormatException "java.lang" "" [IllegalArgumentException];
    IllegalFormatConversionException "java.util" "" [IllegalArgumentException];
    IllegalStateException "java.lang" "" [RuntimeException];
    IndexOutOfBoundsException "java.lang" "" [RuntimeException];
    ArrayIndexOutOfBoundsException "java.lang" "" [IndexOutOfBoundsException];
    StringIndexOutOfBoundsException "java.lang" "" [IndexOutOfBoundsException];
    NullPointerException "java.lang" "" [RuntimeException];
    UnsupportedOperationException "java.lang" "" [RuntimeException];
    ConcurrentModificationException "java.util" "" [RuntimeException];
    NoSuchElementException "java.util" "" [RuntimeException];
    DateTimeException "java.time" "" [RuntimeException];
    DateTimeParseException "java.time.format" "" [DateTimeException];

    Collection "java.util" "E" [Iterable];
    List "java.util" "E" [Collection];
    ArrayList "java.util" "E" [List];
    Queue "java.util" "E" [Collection];
    Deque "java.util" "E" [Queue];
    ArrayDeque "java.util" "E" [Deque];
    LinkedList "java.util" "E" [List, Deque];
    Set "java.util" "E" [Collection];
    HashSet "java.util" "E" [Set];
    LinkedHashSet "java.util" "E" [HashSet];
    SortedSet "java.util" "E" [Set];
    NavigableSet "java.util" "E" [SortedSet];
    TreeSet "java.util" "E" [NavigableSet];
    Map "java.util" "KV" [];
    HashMap "java.util" "KV" [Map];
    LinkedHashMap "java.util" "KV" [HashMap];
    SortedMap "java.util" "KV" [Map];
    NavigableMap "java.util" "KV" [SortedMap];
    TreeMap "java.util" "KV" [NavigableMap];
    Entry "java.util.Map" "KV" [];
    Iterator "java.util" "E" [];
    Optional "java.util" "E" [];
    OptionalInt "java.util" "" [Optional];
    OptionalLong "java.util" "" [Optional];
    OptionalDouble "java.util" "" [Optional];
    Comparator "java.util" "T" [];
    Arrays "java.util" "" [];
    Collections "java.util" "" [];
    Objects "java.util" "" [];

    Stream "java.util.stream" "E" [];
    IntStream "java.util.stream" "" [Stream];
    LongStream "java.util.stream" "" [Stream];
    DoubleStream "java.util.stream" "" [Stream];
    Collector "java.util.stream" "TR" [];
    Collectors "java.util.stream" "" [];

    Function "java.util.function" "TR" [];
    BiFunction "java.util.function" "TUR" [];
    UnaryOperator "java.util.function" "T" [Function];
    BinaryOperator "java.util.function" "T" [BiFunction];
    Predicate "java.util.function" "T" [];
    BiPredicate "java.util.function" "TU" [];
    Consumer "java.util.function" "T" [];
    BiConsumer "java.util.function" "TU" [];
    Supplier "java.util.function" "T" [];
    ToIntFunction "java.util.function" "T" [];
    ToLongFunction "java.util.function" "T" [];
    ToDoubleFunction "java.util.function" "T" [];
}

impl Class {
    /// Whether it is `ancestor` or one of its subtypes.
    pub(crate) fn extends(self, ancestor: Self) -> bool {
        self == ancestor || ancestor == Self::Object || self.parents().iter().any(|parent| parent.extends(ancestor))
    }

    /// Whether its objects are [`Temporal`](super::Temporal).
    pub(crate) fn is_temporal(self) -> bool {
        matches!(
            self,
            Self::LocalTime | Self::Instant | Self::ZonedDateTime | Self::OffsetDateTime | Self::Date | Self::Calendar
        )
    }

    /// Whether its objects hold one value that may be replaced.
    pub(crate) fn is_atomic(self) -> bool {
        self.package() == "java.util.concurrent.atomic"
    }

    /// Whether two of its objects are equal if their parts are.
    pub(crate) fn equals_by_parts(self) -> bool {
        matches!(self, Self::Period | Self::Duration | Self::MathContext | Self::BigInteger | Self::UUID)
            || self.is_temporal()
            || self.extends(Self::Optional)
            || self.extends(Self::ZoneId)
    }

    /// Whether a lambda can stand for it.
    pub(crate) fn is_functional(self) -> bool {
        self == Self::Comparator || self.package() == "java.util.function"
    }
}
