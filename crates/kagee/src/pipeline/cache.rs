//! Compiles each pipeline the first time that a pass draws with it.

use super::binding_directive::LayoutEntries;
use super::preprocessor::{compose_shader, find_tested_defs};
use super::{
    AttachmentFormats, BindGroupSlot, CustomShaderCode, DefTraits, PipelineKey, Program, Registry, ShaderDefs,
};
use crate::gpu::{BindingLayout, GpuContext, is_srgb_in_shader};
use crate::{Error, Stats};
use foldhash::fast::FixedState;
use std::collections::HashMap;
use std::pin::pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, Waker};

/// The pipelines of this many unused custom shaders are kept, so that reloading a scene or respawning a material
/// compiles nothing.
const MAX_UNUSED_CUSTOM_SHADERS: usize = 32;

/// For each bind group index of a pipeline: its slot, and the index of its layout in the cache.
pub(super) type GroupLayouts = [Option<(BindGroupSlot, u32)>; BindGroupSlot::COUNT];

pub(super) struct Pipeline {
    pub raw: wgpu::RenderPipeline,
    pub groups: GroupLayouts,
}

#[derive(Clone)]
struct ShaderModule {
    raw: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    groups: GroupLayouts,
}

/// The modules and pipelines of one custom shader, or of none.
#[derive(Default)]
struct Variants {
    modules: HashMap<(Program, ShaderDefs), ShaderModule>,
    /// Indices into `pipelines`, or `None` if a device limit is exceeded. It has each key both as requested and
    /// normalised, so a draw needs one lookup.
    indices: HashMap<(PipelineKey, AttachmentFormats), Option<usize>, FixedState>,
    pipelines: Vec<Pipeline>,
}

pub(crate) struct PipelineCache {
    compiler: Compiler,
    builtin_variants: Variants,
    /// By [`CustomShaderCode::id`].
    custom_variants: HashMap<u64, (Weak<CustomShaderCode>, Variants), FixedState>,
}

/// The state that all variants share.
struct Compiler {
    registry: Arc<Registry>,
    /// The defs that affect each program's source.
    tested_defs: HashMap<Program, ShaderDefs>,
    layouts: Vec<BindingLayout>,
    layout_indices: HashMap<LayoutEntries, u32>,
    /// The message of an [`Error::Limit`] that is not reported yet.
    error: Option<String>,
}

impl PipelineCache {
    pub fn new(registry: Arc<Registry>) -> Self {
        let programs = registry.programs.iter();
        let tested_defs =
            programs.map(|&program| (program, find_tested_defs(&registry, program.path))).collect();
        let compiler = Compiler {
            registry,
            tested_defs,
            layouts: Vec::new(),
            layout_indices: HashMap::new(),
            error: None,
        };
        Self { compiler, builtin_variants: Variants::default(), custom_variants: HashMap::default() }
    }

    pub(super) fn registry(&self) -> &Arc<Registry> {
        &self.compiler.registry
    }

    pub(super) fn get_layout(&self, index: u32) -> &BindingLayout {
        &self.compiler.layouts[index as usize]
    }

    /// Returns `None` if the pipeline exceeds a device limit.
    pub(super) fn get_pipeline(
        &mut self,
        gpu: &GpuContext,
        key: PipelineKey,
        custom_shader: Option<&Arc<CustomShaderCode>>,
        formats: AttachmentFormats,
        stats: &mut Stats,
    ) -> Option<&Pipeline> {
        let variants = match custom_shader {
            Some(shader) => get_custom_variants(&mut self.custom_variants, shader),
            None => &mut self.builtin_variants,
        };
        if let Some(&index) = variants.indices.get(&(key, formats)) {
            return Some(&variants.pipelines[index?]);
        }
        let normalized_key = self.compiler.normalize_key(key, formats);
        let index = *variants.indices.entry((normalized_key, formats)).or_insert_with(|| {
            let request =
                Request { gpu, key: normalized_key, formats, custom_shader: custom_shader.map(|it| &**it) };
            variants.pipelines.push(self.compiler.compile_with_fallback(request, &mut variants.modules)?);
            stats.pipelines_built += 1;
            Some(variants.pipelines.len() - 1)
        });
        variants.indices.insert((key, formats), index);
        Some(&variants.pipelines[index?])
    }

    /// Reports, once, a pipeline that exceeds a device limit or a custom shader that the driver rejected.
    pub fn take_error(&mut self) -> Result<(), Error> {
        self.compiler.error.take().map_or(Ok(()), |message| Err(Error::Limit(message)))
    }
}

fn get_custom_variants<'a>(
    entries: &'a mut HashMap<u64, (Weak<CustomShaderCode>, Variants), FixedState>,
    shader: &Arc<CustomShaderCode>,
) -> &'a mut Variants {
    let is_unused = |owner: &Weak<CustomShaderCode>| owner.strong_count() == 0;
    if !entries.contains_key(&shader.id) {
        let unused_count = entries.values().filter(|(owner, _)| is_unused(owner)).count();
        if unused_count > MAX_UNUSED_CUSTOM_SHADERS {
            entries.retain(|_, (owner, _)| !is_unused(owner));
        }
    }
    let (owner, variants) = entries.entry(shader.id).or_default();
    if is_unused(owner) {
        *owner = Arc::downgrade(shader);
    }
    variants
}

#[derive(Clone, Copy)]
struct Request<'a> {
    gpu: &'a GpuContext,
    key: PipelineKey,
    formats: AttachmentFormats,
    custom_shader: Option<&'a CustomShaderCode>,
}

type ShaderModules = HashMap<(Program, ShaderDefs), ShaderModule>;

impl Compiler {
    /// Adds the defs that follow from `formats`, and removes those that do not affect the pipeline.
    fn normalize_key(&self, key: PipelineKey, formats: AttachmentFormats) -> PipelineKey {
        let mut defs = key.defs;
        if formats.color.is_some_and(is_srgb_in_shader) {
            let is_lit = defs.intersects(ShaderDefs::TOON | self.registry.get_defs(DefTraits::SHADOWS));
            let is_unlit_sprite = defs.contains(ShaderDefs::SPRITE) && !is_lit;
            defs |= ShaderDefs::ENCODE_SRGB | ShaderDefs::SRGB_WORKING_SPACE.when(is_unlit_sprite);
        }
        let Some(&tested_defs) = self.tested_defs.get(key.program) else {
            panic!("the program {} is not registered", key.program.path);
        };
        PipelineKey {
            defs: defs & (tested_defs | ShaderDefs::NO_COLOR),
            alpha_to_coverage: key.alpha_to_coverage && formats.samples > 1,
            ..key
        }
    }

    /// A driver can reject a custom shader that naga accepted; the material is then drawn without it.
    fn compile_with_fallback(
        &mut self,
        mut request: Request,
        modules: &mut ShaderModules,
    ) -> Option<Pipeline> {
        request.custom_shader.take_if(|_| !request.key.defs.intersects(ShaderDefs::HOOKS));
        if let Some(shader) = request.custom_shader {
            match catch_device_error(request.gpu, || self.compile_pipeline(request, modules)) {
                Ok(pipeline) => return pipeline,
                Err(error) => {
                    self.error =
                        Some(format!("the shader {}, so it is drawn without it: {error}", shader.name));
                }
            }
            request.key.defs -= ShaderDefs::HOOKS;
            request.custom_shader = None;
        }
        self.compile_pipeline(request, modules)
    }

    fn compile_pipeline(&mut self, request: Request, modules: &mut ShaderModules) -> Option<Pipeline> {
        let module_key = (request.key.program, request.key.defs);
        let module = match modules.get(&module_key) {
            Some(module) => module.clone(),
            None => self.create_module(request)?,
        };
        let pipeline = Pipeline { raw: create_pipeline(request, &module), groups: module.groups };
        modules.insert(module_key, module);
        Some(pipeline)
    }

    fn create_module(&mut self, request: Request) -> Option<ShaderModule> {
        let Request { gpu, key, custom_shader, .. } = request;
        let shader = compose_shader(&self.registry, key.program.path, key.defs, custom_shader);
        if let Err(excess) = shader.check_limits(&gpu.capabilities) {
            self.error = Some(format!("{excess}, so an object is not drawn; simplify its material"));
            return None;
        }
        let mut groups = GroupLayouts::default();
        for (group, (slot, entries)) in groups.iter_mut().zip(shader.bind_groups) {
            let index = *self.layout_indices.entry(entries).or_insert_with_key(|entries| {
                self.layouts.push(BindingLayout::new(&gpu.device, entries));
                self.layouts.len() as u32 - 1
            });
            *group = Some((slot, index));
        }
        let layouts = groups.iter().flatten().map(|&(_, index)| Some(&self.layouts[index as usize].raw));
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(key.program.path),
            bind_group_layouts: &Vec::from_iter(layouts),
            immediate_size: 0,
        });
        let raw = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(key.program.path),
            source: wgpu::ShaderSource::Wgsl(shader.source.into()),
        });
        Some(ShaderModule { raw, layout, groups })
    }
}

/// Returns the result of `create`, or the error that wgpu reports during it. Only a browser reports errors
/// asynchronously, and there they do not panic.
fn catch_device_error<T>(gpu: &GpuContext, create: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
    let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal]
        .map(|filter| gpu.device.push_error_scope(filter));
    let mut result = Ok(create());
    for scope in scopes.into_iter().rev() {
        if let Poll::Ready(Some(error)) = pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
            result = Err(error);
        }
    }
    result
}

fn create_pipeline(request: Request, module: &ShaderModule) -> wgpu::RenderPipeline {
    let Request { gpu, key, formats, .. } = request;
    let has_color = !key.defs.contains(ShaderDefs::NO_COLOR);
    let write_mask = if has_color { wgpu::ColorWrites::ALL } else { wgpu::ColorWrites::empty() };
    let target =
        formats.color.map(|format| wgpu::ColorTargetState { format, blend: key.blend.to_wgpu(), write_mask });
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(key.program.path),
        layout: Some(&module.layout),
        vertex: wgpu::VertexState {
            module: &module.raw,
            entry_point: Some("vertex_main"),
            compilation_options: Default::default(),
            buffers: &Vec::from_iter((key.program.get_vertex_layouts)(key.defs).into_iter().map(Some)),
        },
        fragment: Some(wgpu::FragmentState {
            module: &module.raw,
            entry_point: Some("fragment_main"),
            compilation_options: Default::default(),
            targets: &[target][..usize::from(formats.color.is_some())],
        }),
        primitive: wgpu::PrimitiveState {
            topology: key.topology,
            front_face: key.front_face,
            cull_mode: key.cull_mode,
            ..Default::default()
        },
        depth_stencil: formats.depth.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(key.depth.write),
            depth_compare: Some(key.depth.test),
            stencil: if format.has_stencil_aspect() { key.stencil.to_wgpu() } else { Default::default() },
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState {
            count: formats.samples,
            alpha_to_coverage_enabled: key.alpha_to_coverage,
            ..Default::default()
        },
        multiview_mask: None,
        cache: None,
    })
}
