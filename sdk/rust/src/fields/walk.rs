//! A serde serialiser that sees a state as a tree, so that its checksum and its dump cover the same.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use serde::ser::{self, Serialize};

/// A value with no parts.
pub(super) enum Leaf<'a> {
    Bool(bool),
    Signed(i128),
    Unsigned(u128),
    F32(f32),
    F64(f64),
    Text(&'a str),
    /// The name of a variant.
    Word(&'a str),
}

/// How a child is reached from its parent.
pub(super) enum Key<F> {
    /// By the parent's own name.
    Same,
    Field(&'static str),
    Index(usize),
    /// By a key of a map or a member of a set. These come in any order.
    Entry(F),
}

/// What a state is turned into, from its leaves up.
pub(super) trait Fold: Sized {
    type Group: Default;
    fn leaf(leaf: Leaf) -> Self;
    fn add(group: &mut Self::Group, key: Key<Self>, child: Self);
    fn end(group: Self::Group) -> Self;
}

pub(super) fn fold<F: Fold, T: Serialize + ?Sized>(state: &T) -> F {
    walk(state).unwrap_or_else(|error| panic!("a {} cannot be serialised: {error}", type_name::<T>()))
}

fn walk<F: Fold, T: Serialize + ?Sized>(value: &T) -> Result<F, Failed> {
    value.serialize(Walker(PhantomData))
}

#[derive(Debug)]
struct Failed(String);

impl fmt::Display for Failed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Failed {}

impl ser::Error for Failed {
    fn custom<T: fmt::Display>(message: T) -> Failed {
        Failed(message.to_string())
    }
}

/// A value whose children are being walked.
struct Parent<F: Fold> {
    group: F::Group,
    length: usize,
    /// Of a map's entry, until its value comes.
    key: Option<F>,
}

impl<F: Fold> Parent<F> {
    fn new() -> Parent<F> {
        Parent { group: F::Group::default(), length: 0, key: None }
    }

    fn variant(name: &str) -> Parent<F> {
        let mut parent = Parent::new();
        F::add(&mut parent.group, Key::Same, F::leaf(Leaf::Word(name)));
        parent
    }

    fn add<T: Serialize + ?Sized>(&mut self, key: Key<F>, value: &T) -> Result<(), Failed> {
        self.length += 1;
        walk(value).map(|child| F::add(&mut self.group, key, child))
    }

    fn push<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failed> {
        self.add(Key::Index(self.length), value)
    }

    fn finish(self) -> Result<F, Failed> {
        Ok(F::end(self.group))
    }

    fn finish_with_length(mut self) -> Result<F, Failed> {
        F::add(&mut self.group, Key::Field("len"), F::leaf(Leaf::Unsigned(self.length as u128)));
        self.finish()
    }
}

struct Walker<F>(PhantomData<F>);

macro_rules! leaves {
    ($($method:ident($type:ty) $leaf:ident;)*) => {$(
        fn $method(self, value: $type) -> Result<F, Failed> {
            Ok(F::leaf(Leaf::$leaf(value.into())))
        }
    )*};
}

impl<F: Fold> ser::Serializer for Walker<F> {
    type Ok = F;
    type Error = Failed;
    type SerializeSeq = Parent<F>;
    type SerializeTuple = Parent<F>;
    type SerializeTupleStruct = Parent<F>;
    type SerializeTupleVariant = Parent<F>;
    type SerializeMap = Parent<F>;
    type SerializeStruct = Parent<F>;
    type SerializeStructVariant = Parent<F>;

    leaves! {
        serialize_bool(bool) Bool; serialize_f32(f32) F32; serialize_f64(f64) F64; serialize_str(&str) Text;
        serialize_i8(i8) Signed; serialize_i16(i16) Signed; serialize_i32(i32) Signed; serialize_i64(i64) Signed;
        serialize_u8(u8) Unsigned; serialize_u16(u16) Unsigned; serialize_u32(u32) Unsigned; serialize_u64(u64) Unsigned;
        serialize_i128(i128) Signed; serialize_u128(u128) Unsigned; serialize_char(char) Unsigned;
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    /// serde has no notion of a set, so only the type's name tells that the order means nothing.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<F, Failed> {
        let is_set = type_name::<I>().split('<').next().is_some_and(|name| name.ends_with("HashSet"));
        let mut parent = Parent::new();
        for item in items {
            if is_set { parent.add(Key::Entry(walk(&item)?), &true)? } else { parent.push(&item)? }
        }
        parent.finish_with_length()
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<F, Failed> {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Result<F, Failed> {
        Ok(F::leaf(Leaf::Word("None")))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<F, Failed> {
        let mut parent = Parent::new();
        parent.add(Key::Same, value)?;
        parent.finish()
    }

    fn serialize_unit(self) -> Result<F, Failed> {
        Parent::new().finish()
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<F, Failed> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<F, Failed> {
        Parent::variant(variant).finish()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<F, Failed> {
        walk(value)
    }

    fn serialize_newtype_variant<T>(self, _: &'static str, _: u32, variant: &'static str, value: &T) -> Result<F, Failed>
    where
        T: Serialize + ?Sized,
    {
        let mut parent = Parent::variant(variant);
        parent.push(value)?;
        parent.finish()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parent<F>, Failed> {
        Ok(Parent::new())
    }

    fn serialize_tuple(self, _: usize) -> Result<Parent<F>, Failed> {
        Ok(Parent::new())
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Parent<F>, Failed> {
        Ok(Parent::new())
    }

    fn serialize_tuple_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Result<Parent<F>, Failed> {
        Ok(Parent::variant(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parent<F>, Failed> {
        Ok(Parent::new())
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Parent<F>, Failed> {
        Ok(Parent::new())
    }

    fn serialize_struct_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Result<Parent<F>, Failed> {
        Ok(Parent::variant(variant))
    }
}

macro_rules! numbered_children {
    ($($trait:ident::$method:ident, $finish:ident;)*) => {$(
        impl<F: Fold> ser::$trait for Parent<F> {
            type Ok = F;
            type Error = Failed;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failed> {
                self.push(value)
            }

            fn end(self) -> Result<F, Failed> {
                self.$finish()
            }
        }
    )*};
}

numbered_children! {
    SerializeSeq::serialize_element, finish_with_length;
    SerializeTuple::serialize_element, finish;
    SerializeTupleStruct::serialize_field, finish;
    SerializeTupleVariant::serialize_field, finish;
}

macro_rules! named_children {
    ($($trait:ident),*) => {$(
        impl<F: Fold> ser::$trait for Parent<F> {
            type Ok = F;
            type Error = Failed;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Failed> {
                self.add(Key::Field(name), value)
            }

            /// It keeps its place, or the next field could pass for it in a checksum.
            fn skip_field(&mut self, name: &'static str) -> Result<(), Failed> {
                self.add(Key::Field(name), &None::<()>)
            }

            fn end(self) -> Result<F, Failed> {
                self.finish()
            }
        }
    )*};
}

named_children!(SerializeStruct, SerializeStructVariant);

impl<F: Fold> ser::SerializeMap for Parent<F> {
    type Ok = F;
    type Error = Failed;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Failed> {
        walk(key).map(|key| self.key = Some(key))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failed> {
        let key = self.key.take().ok_or_else(|| Failed("a map's value came before its key".into()))?;
        self.add(Key::Entry(key), value)
    }

    fn end(self) -> Result<F, Failed> {
        self.finish_with_length()
    }
}
