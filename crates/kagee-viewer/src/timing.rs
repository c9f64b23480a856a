//! The time of each pass, from the device's timestamps. They come back some frames later.

use kagee::View;
use kagee_offscreen::{Gpu, Readback};
use std::time::Duration;

const QUERIES: u32 = 256;

/// The passes of one name.
#[derive(Clone)]
pub struct Row {
    pub name: &'static str,
    pub passes: u32,
    pub draw_calls: u32,
    pub triangles: u64,
    /// None on a device with no timestamps.
    pub milliseconds: Option<f64>,
}

pub struct Timing {
    queries: Option<wgpu::QuerySet>,
    /// A frame's rows, the row of each of its passes, and its timestamps.
    awaited: Option<(Vec<Row>, Vec<usize>, Readback)>,
    pub rows: Vec<Row>,
    /// What updating the world and recording the frame took.
    pub cpu_milliseconds: f64,
}

/// Moves a figure towards a new reading, so that it can be read while it changes.
fn steadied(shown: f64, reading: f64) -> f64 {
    if (reading - shown).abs() > shown / 2.0 { reading } else { shown + (reading - shown) * 0.15 }
}

impl Timing {
    pub fn new(gpu: &Gpu) -> Self {
        let descriptor =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: QUERIES };
        let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let queries = has_timestamps.then(|| gpu.device.create_query_set(&descriptor));
        Self { queries, awaited: None, rows: Vec::new(), cpu_milliseconds: 0.0 }
    }

    pub fn attach(&self, view: &mut View) {
        view.set_timestamps(self.queries.clone().map(|queries| (queries, QUERIES)));
    }

    pub fn is_waiting(&self) -> bool {
        self.awaited.is_some()
    }

    /// Takes note of a frame that has just been submitted, unless an earlier one is still awaited.
    pub fn record(&mut self, gpu: &Gpu, view: &View, on_cpu: Duration) {
        self.cpu_milliseconds = steadied(self.cpu_milliseconds, on_cpu.as_secs_f64() * 1e3);
        let (mut rows, mut places) = (Vec::<Row>::new(), Vec::new());
        for pass in view.passes() {
            let place = rows.iter().position(|row| row.name == pass.name).unwrap_or(rows.len());
            let empty = Row { name: pass.name, passes: 0, draw_calls: 0, triangles: 0, milliseconds: None };
            rows.extend((place == rows.len()).then_some(empty));
            rows[place].passes += 1;
            rows[place].draw_calls += pass.draw_calls;
            rows[place].triangles += pass.triangles;
            places.push(place);
        }
        match &self.queries {
            None => self.rows = rows,
            Some(_) if self.is_waiting() || places.is_empty() => {}
            Some(queries) => {
                let readback = Readback::of_queries(gpu, queries, QUERIES.min(places.len() as u32 * 2));
                self.awaited = Some((rows, places, readback));
            }
        }
    }

    pub fn poll(&mut self, gpu: &Gpu) {
        let Some(answer) = self.awaited.as_ref().and_then(|awaited| awaited.2.try_take().transpose()) else {
            return;
        };
        let (Some((mut rows, places, _)), Ok(bytes)) = (self.awaited.take(), answer) else { return };
        let ticks: Vec<_> = bytes.as_chunks().0.iter().map(|tick| u64::from_le_bytes(*tick)).collect();
        for (place, [begins, ends]) in places.into_iter().zip(ticks.as_chunks().0) {
            let nanoseconds =
                ends.saturating_sub(*begins) as f64 * f64::from(gpu.queue.get_timestamp_period());
            *rows[place].milliseconds.get_or_insert(0.0) += nanoseconds / 1e6;
        }
        for row in &mut rows {
            let shown =
                self.rows.iter().find(|shown| shown.name == row.name).and_then(|shown| shown.milliseconds);
            row.milliseconds = row.milliseconds.map(|reading| steadied(shown.unwrap_or(0.0), reading));
        }
        self.rows = rows;
    }
}
