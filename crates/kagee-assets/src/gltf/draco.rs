//! `KHR_draco_mesh_compression`, which compresses a primitive's indices and attributes together.

use super::accessor::{Component, Elements, Format};
use super::cost::{self, MAX_MODEL_BYTES};
use super::document::Document;
use super::fault::{Fault, Result};
use super::json::{self, Attributes};
use super::list::Whole;
use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};

pub(super) struct Draco<'a> {
    document: &'a Document<'a>,
    ids: &'a Attributes,
    mesh: Mesh,
}

impl<'a> Draco<'a> {
    pub fn decode(
        document: &'a Document,
        primitive: &json::Primitive,
        packed: &'a json::Draco,
    ) -> Result<Self> {
        // The decoder's tables take some tens of bytes for each face or point.
        let most = MAX_MODEL_BYTES as u64;
        // What the accessors declare has been charged for. Some exporters count before Draco splits vertices.
        let near = |declared: usize| (2 * declared as u64 + 64).min(most / 96);
        let points = near(cost::vertices(document.root, primitive));
        let faces = match primitive.indices {
            Some(_) => near(cost::corners(document.root, primitive) / 3),
            None => near(points as usize),
        };
        let limits = DecodeLimits::default().with_max_points(points).with_max_faces(faces);
        let mut buffer = DecoderBuffer::new(document.view(packed.buffer_view)?)
            .with_limits(limits.with_max_decoded_bytes((points * 1024).min(most / 2)));
        let mut mesh = Mesh::new();
        let decoded = MeshDecoder::new().decode(&mut buffer, &mut mesh);
        decoded.map_err(|error| Fault::damaged(format!("its Draco data does not decode ({error})")))?;
        document.spend(mesh.num_faces(), size_of::<[u32; 3]>())?;
        document.spend_input(document.view(packed.buffer_view)?)?;
        Ok(Self { document, ids: &packed.attributes, mesh })
    }

    /// Its triangles.
    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// The attribute for `semantic`, if it is one of those compressed. `accessor` describes it.
    pub fn elements(&self, semantic: &str, accessor: Whole) -> Option<Result<Elements<'a>>> {
        self.ids.0.get(semantic).map(|&id| self.attribute(id, accessor))
    }

    fn attribute(&self, Whole(id): Whole, accessor: Whole) -> Result<Elements<'a>> {
        let lacking = || Fault::damaged(format!("its Draco data lacks attribute {id}"));
        let attribute = self.mesh.attribute_by_unique_id(id as u32).ok_or_else(lacking)?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            other => return Err(Fault::damaged(format!("glTF has no {other:?} attributes"))),
        };
        let normalized = self.document.root.accessors.get(accessor)?.normalized;
        let format = Format { component, width: attribute.num_components().into(), normalized };
        let (count, size) = (self.mesh.num_points(), format.size());
        self.document.spend(count, size)?;
        let mut bytes = Vec::with_capacity(count * size);
        for point in 0..count as u32 {
            let value = attribute.mapped_index(PointIndex(point)).0 as usize;
            let rest =
                attribute.buffer().data().get(value.saturating_mul(attribute.byte_stride() as usize)..);
            bytes.extend_from_slice(rest.and_then(|rest| rest.get(..size)).ok_or_else(lacking)?);
        }
        Elements::new(bytes.into(), 0, count, format)
    }
}
