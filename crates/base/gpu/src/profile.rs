//! Timing work by the device's own clock.

use std::sync::{MutexGuard, PoisonError};

use crate::device::Stamps;
use crate::{Gpu, GpuError};

const QUERIES_A_SET: usize = 1024;

type StageSecs = Vec<(&'static str, f64)>;

impl Gpu {
    fn stamps(&self) -> MutexGuard<'_, Option<Stamps>> {
        self.stamps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `work`, and gives the seconds that the device spent in each stage, in the order of their first use. A
    /// device without timestamps gives no stages. Only one thread may use the device at a time.
    pub fn profiled<T>(&self, work: impl FnOnce() -> T) -> Result<(T, StageSecs), GpuError> {
        *self.stamps() = self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(Stamps::default);
        let result = work();
        let Stamps { sets, stages } = self.stamps().take().unwrap_or_default();
        let mut ticks = Vec::new();
        for (set, stages) in sets.iter().zip(stages.chunks(QUERIES_A_SET)) {
            let mut set_ticks = vec![0_u64; stages.len()];
            let mut encoder = self.encoder("timestamps");
            let resolved = self.buffer("timestamps", wgpu::BufferUsages::QUERY_RESOLVE, size_of_val(&*set_ticks));
            encoder.resolve_query_set(set, 0..set_ticks.len() as u32, &resolved, 0);
            self.read_buffer(encoder, &resolved, &mut set_ticks)?;
            ticks.extend(set_ticks);
        }
        let mut totals = Vec::<(&str, f64)>::new();
        for (&stage, ends) in stages.iter().skip(1).zip(ticks.windows(2)) {
            let Some(stage) = stage else { continue };
            let secs = ends[1].saturating_sub(ends[0]) as f64 * f64::from(self.queue.get_timestamp_period()) * 1e-9;
            match totals.iter_mut().find(|(other, _)| *other == stage) {
                Some((_, total)) => *total += secs,
                None => totals.push((stage, secs)),
            }
        }
        Ok((result, totals))
    }

    /// Writes a timestamp, if `profiled` is running. The work since the last timestamp counts toward `stage`. `encoder`
    /// must be submitted.
    pub fn stamp(&self, encoder: &mut wgpu::CommandEncoder, stage: Option<&'static str>) {
        let mut stamps = self.stamps();
        let Some(Stamps { sets, stages }) = stamps.as_mut() else { return };
        let index = stages.len() % QUERIES_A_SET;
        if index == 0 {
            let descriptor = wgpu::QuerySetDescriptor {
                label: Some("timestamps"),
                ty: wgpu::QueryType::Timestamp,
                count: QUERIES_A_SET as u32,
            };
            sets.push(self.device.create_query_set(&descriptor));
        }
        stages.push(stage);
        // Stamping between passes is a feature that few devices have, so this is a pass with nothing in it.
        let writes = wgpu::ComputePassTimestampWrites {
            query_set: &sets[sets.len() - 1],
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(index as u32),
        };
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some("timestamp"),
            timestamp_writes: Some(writes),
        });
    }
}
