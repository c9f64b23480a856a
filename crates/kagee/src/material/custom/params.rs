//! The parameters of a custom shader: their types, defaults and storage in the material's uniform.

use super::source::USER_PREFIX;
use glam::Vec4;
use kagee_data::Param;
use naga::{Expression, Handle, Literal, Module, Scalar, TypeInner};

pub(in crate::material) const MAX_PARAM_COUNT: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum ParamType {
    Float,
    Signed,
    Unsigned,
    Bool,
    Vector(usize),
}

pub(super) struct ParamDeclaration {
    pub name: String,
    param_type: ParamType,
    pub default: Vec4,
}

impl ParamDeclaration {
    /// Returns `None` if the variable `name` has a type that is not valid for a parameter.
    pub fn find(module: &Module, name: &str) -> Option<Self> {
        let prefixed_name = format!("{USER_PREFIX}{name}");
        let (_, variable) = module
            .global_variables
            .iter()
            .find(|(_, variable)| variable.name.as_ref() == Some(&prefixed_name))?;
        let param_type = match module.types[variable.ty].inner {
            TypeInner::Scalar(Scalar::F32) => ParamType::Float,
            TypeInner::Scalar(Scalar::I32) => ParamType::Signed,
            TypeInner::Scalar(Scalar::U32) => ParamType::Unsigned,
            TypeInner::Scalar(Scalar::BOOL) => ParamType::Bool,
            TypeInner::Vector { size, scalar: Scalar::F32 } => ParamType::Vector(size as usize),
            _ => return None,
        };
        let mut numbers = variable.init.map_or_else(Vec::new, |init| get_components(module, init));
        numbers.resize(4, 0.0);
        Some(Self { name: name.to_owned(), param_type, default: Vec4::from_slice(&numbers) })
    }

    /// The WGSL statement that loads it from element `index` of the material's parameters.
    pub fn to_load_statement(&self, index: usize) -> String {
        let stored = format!("material.params[{index}]");
        let value = match self.param_type {
            ParamType::Float => format!("{stored}.x"),
            ParamType::Signed => format!("i32({stored}.x)"),
            ParamType::Unsigned => format!("u32({stored}.x)"),
            ParamType::Bool => format!("{stored}.x != 0.0"),
            ParamType::Vector(size) => format!("{stored}.{}", &"xyzw"[..size]),
        };
        format!("{USER_PREFIX}{} = {value};\n", self.name)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.param_type, ParamType::Float | ParamType::Signed | ParamType::Unsigned)
    }

    /// Returns `value` as it is stored, or a description of the expected type.
    pub fn encode_value(&self, value: &Param) -> Result<Vec4, &'static str> {
        let is_integer = |number: f32| number.fract() == 0.0 && number.abs() <= 16_777_216.0;
        let (is_valid, expected) = match self.param_type {
            ParamType::Float => (matches!(value, Param::Number(_)), "a number"),
            ParamType::Signed => (
                matches!(*value, Param::Number(number) if is_integer(number)),
                "a whole number, up to 16777216",
            ),
            ParamType::Unsigned => (
                matches!(*value, Param::Number(number) if is_integer(number) && number >= 0.0),
                "a whole number from 0 to 16777216",
            ),
            ParamType::Bool => (matches!(value, Param::Switch(_)), "true or false"),
            ParamType::Vector(2) => (matches!(value, Param::Vec2(_)), "a list of 2 numbers"),
            ParamType::Vector(3) => {
                (matches!(value, Param::Vec3(_) | Param::Color(_)), "a colour or a list of 3 numbers")
            }
            ParamType::Vector(_) => {
                (matches!(value, Param::Vec4(_) | Param::Color(_)), "a colour or a list of 4 numbers")
            }
        };
        value.numbers().filter(|_| is_valid).ok_or(expected)
    }
}

/// The components of a constant that naga has evaluated.
fn get_components(module: &Module, constant: Handle<Expression>) -> Vec<f32> {
    match module.global_expressions[constant] {
        Expression::Literal(Literal::F32(number)) => vec![number],
        Expression::Literal(Literal::I32(number)) => vec![number as f32],
        Expression::Literal(Literal::U32(number)) => vec![number as f32],
        Expression::Literal(Literal::Bool(flag)) => vec![flag.into()],
        Expression::Constant(named) => get_components(module, module.constants[named].init),
        Expression::Splat { size, value } => get_components(module, value).repeat(size as usize),
        Expression::Compose { ref components, .. } => {
            components.iter().flat_map(|&component| get_components(module, component)).collect()
        }
        Expression::ZeroValue(ty) => vec![0.0; module.types[ty].inner.components().unwrap_or(1) as usize],
        _ => Vec::new(),
    }
}
