//! The bytes of numbers, texts and lists.
//!
//! A number takes seven bits to a byte, lowest first, and a signed one has its sign in the lowest bit. A text or a list
//! starts with its length.

use std::collections::BTreeMap;

/// What is wrong with some bytes.
pub(super) type Flaw = &'static str;

pub(super) trait Wire: Sized {
    fn write(&self, out: &mut Vec<u8>);
    /// Takes a value off the front of the bytes.
    fn read(bytes: &mut &[u8]) -> Result<Self, Flaw>;
}

const ENDS_EARLY: Flaw = "a value runs past the end";
const OUT_OF_RANGE: Flaw = "a number is out of range";

impl Wire for u8 {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(*self);
    }

    fn read(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        bytes.split_off_first().copied().ok_or(ENDS_EARLY)
    }
}

impl Wire for u64 {
    fn write(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    fn read(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        let mut number = 0;
        for shift in (0..Self::BITS).step_by(7) {
            let byte = u8::read(bytes)?;
            number |= Self::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(OUT_OF_RANGE)
    }
}

impl Wire for i64 {
    fn write(&self, out: &mut Vec<u8>) {
        (self << 1 ^ self >> 63).cast_unsigned().write(out);
    }

    fn read(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        u64::read(bytes).map(|bits| (bits >> 1).cast_signed() ^ -(bits & 1).cast_signed())
    }
}

macro_rules! narrow_numbers {
    ($($narrow:ty as $wide:ty),*) => {$(
        impl Wire for $narrow {
            fn write(&self, out: &mut Vec<u8>) {
                (*self as $wide).write(out);
            }

            fn read(bytes: &mut &[u8]) -> Result<Self, Flaw> {
                <$wide>::read(bytes)?.try_into().map_err(|_| OUT_OF_RANGE)
            }
        }
    )*};
}

narrow_numbers!(u16 as u64, u32 as u64, usize as u64, i32 as i64);

impl Wire for bool {
    fn write(&self, out: &mut Vec<u8>) {
        out.push((*self).into());
    }

    fn read(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        [false, true].get(usize::from(u8::read(bytes)?)).copied().ok_or(OUT_OF_RANGE)
    }
}

impl Wire for String {
    fn write(&self, out: &mut Vec<u8>) {
        self.len().write(out);
        out.extend_from_slice(self.as_bytes());
    }

    fn read(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        Self::from_utf8(Vec::read(bytes)?).map_err(|_| "a text is not UTF-8")
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.len().write(out);
        self.iter().for_each(|item| item.write(out));
    }

    /// Every item takes a byte or more, and nothing is reserved ahead, so a false length costs no memory.
    fn read(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        (0..usize::read(bytes)?).map(|_| T::read(bytes)).collect()
    }
}

impl<K: Wire + Ord + Clone, V: Wire + Clone> Wire for BTreeMap<K, V> {
    fn write(&self, out: &mut Vec<u8>) {
        Vec::from_iter(self.clone()).write(out);
    }

    fn read(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        Vec::read(bytes).map(Self::from_iter)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|value| value.write(out));
    }

    fn read(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        bool::read(bytes)?.then(|| T::read(bytes)).transpose()
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        Ok((A::read(bytes)?, B::read(bytes)?))
    }
}

/// A struct is its fields, in the order given.
macro_rules! structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Wire for $name {
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$field.write(out);)*
            }

            fn read(bytes: &mut &[u8]) -> Result<Self, Flaw> {
                Ok(Self { $($field: Wire::read(bytes)?),* })
            }
        }
    )*};
}

/// An enum is a byte for its variant, and then that variant's fields. Variants after `but` are never written.
macro_rules! enums {
    ($($name:ident { $($tag:literal $variant:ident $(($($field:ident),*))?),* $(; but $unwritten:ident)? })*) => {$(
        impl Wire for $name {
            fn write(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$variant $(($($field),*))? => {
                        out.push($tag);
                        $($($field.write(out);)*)?
                    })*
                    $(Self::$unwritten(..) => unreachable!("a snapshot holds only what has bytes"),)?
                }
            }

            fn read(bytes: &mut &[u8]) -> Result<Self, Flaw> {
                match u8::read(bytes)? {
                    $($tag => {
                        $($(let $field = Wire::read(bytes)?;)*)?
                        Ok(Self::$variant $(($($field),*))?)
                    })*
                    _ => Err("a value is of no known kind"),
                }
            }
        }
    )*};
}

pub(super) use {enums, structs};
