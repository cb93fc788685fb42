//! What lets each key of the view be declared in one line, and be read, changed and written from that.

use toml::Value;

use crate::scenario::choices::word_for;
use crate::scenario::fault::Checked;

/// The value of a key that the viewer is to derive from the scene, as if it were left out.
pub(super) const UNSET: Value = Value::Boolean(false);

/// A setting that is one of a few words.
pub trait Choice: Copy + PartialEq + 'static {
    const WORDS: &[(&str, Self)];

    fn word(self) -> &'static str {
        word_for(self, Self::WORDS)
    }

    /// The following choice, and after the last the first.
    fn next(self) -> Self {
        let mut from_here = Self::WORDS.iter().skip_while(|(_, other)| *other != self);
        from_here.nth(1).unwrap_or(&Self::WORDS[0]).1
    }
}

macro_rules! choices {
    ($($name:ident $key:literal { $($variant:ident = $word:literal),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(target_family = "wasm", derive(serde::Serialize, serde::Deserialize))]
        pub enum $name { $($variant),* }

        impl Choice for $name {
            const WORDS: &[(&str, Self)] = &[$(($word, Self::$variant)),*];
        }

        impl $name {
            fn read(value: &Value) -> Checked<Self> {
                choice(value, $key, Self::WORDS)
            }
        }

        impl ToValue for $name {
            fn to_value(&self) -> Option<Value> {
                Some(self.word().into())
            }
        }
    )*};
}

/// Defines a table from one line for each key: its name, type, default and reader.
macro_rules! settings {
    ($(#[$doc:meta])* $name:ident, $keys:ident {
        $($(#[$key_doc:meta])* $key:ident: $type:ty = $default:expr, $read:expr;)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $($(#[$key_doc])* pub $key: $type,)*
        }

        pub(super) const $keys: &[Key] = &[$(Key::value(stringify!($key)).optional()),*];

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default),* }
            }
        }

        impl $name {
            pub(super) fn read(value: &Value) -> Checked<Self> {
                Self::default().changed_by(value)
            }

            /// With the keys that `value` has, and the others as they are.
            fn changed_by(mut self, value: &Value) -> Checked<Self> {
                let (keys, defaults) = (Keys::of(value, $keys)?, Self::default());
                $(self.$key = keys.or(stringify!($key), self.$key.clone(), |it| {
                    if *it == UNSET && defaults.$key.to_value().is_none() {
                        return Ok(defaults.$key);
                    }
                    self.$key.changed(it, |it| $read(it).map(Into::into))
                })?;)*
                Ok(self)
            }

            /// Every key, so that nothing is left of the view that it is laid over.
            pub fn to_whole_table(&self) -> Table {
                let value = |it: &dyn ToValue| it.to_whole_value().unwrap_or(UNSET);
                Table::from_iter([$((stringify!($key).into(), value(&self.$key))),*])
            }

            /// The keys that differ from their defaults.
            pub fn to_table(&self) -> Table {
                let (mut table, defaults) = (Table::new(), Self::default());
                $(if self.$key != defaults.$key {
                    table.extend(self.$key.to_value().map(|it| (stringify!($key).into(), it)));
                })*
                table
            }
        }

        impl ToValue for $name {
            fn to_value(&self) -> Option<Value> {
                Some(self.to_table().into())
            }

            fn to_whole_value(&self) -> Option<Value> {
                Some(self.to_whole_table().into())
            }

            fn changed(&self, by: &Value, _: impl Fn(&Value) -> Checked<Self>) -> Checked<Self> {
                self.clone().changed_by(by)
            }
        }
    };
}

/// A setting as a file has it; `None` leaves the key out.
pub(super) trait ToValue {
    fn to_value(&self) -> Option<Value>;

    fn to_whole_value(&self) -> Option<Value> {
        self.to_value()
    }

    /// A table changes key by key, and anything else is replaced.
    fn changed(&self, by: &Value, read: impl Fn(&Value) -> Checked<Self>) -> Checked<Self>
    where
        Self: Sized,
    {
        read(by)
    }
}

macro_rules! to_values {
    ($($type:ty => |$it:ident| $value:expr,)*) => {$(
        impl ToValue for $type {
            fn to_value(&self) -> Option<Value> {
                let $it = self;
                Some($value.into())
            }
        }
    )*};
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(&self) -> Option<Value> {
        self.as_ref()?.to_value()
    }
}

impl<T: Choice> ToValue for Vec<T> {
    fn to_value(&self) -> Option<Value> {
        Some(self.iter().map(|choice| choice.word()).collect::<Vec<_>>().into())
    }
}

pub(super) use {choices, settings, to_values};
