//! Agents one by one: as they are drawn, and as they are exported.

use std::io::{self, Write};

use glam::{Vec2, Vec3};
use talweg_core::Bits;
use talweg_exact::ExactAngle;
use talweg_fields::Land;
use talweg_scene::{Pose, Poses};
use talweg_shader::{Member, Number};

use crate::ProcessState;

fn floats<const N: usize>(agent: &[u32], member: Option<&Member>) -> Option<[f32; N]> {
    member.map(|member| std::array::from_fn(|index| f32::from_bits(agent[member.offset_words + index])))
}

impl ProcessState {
    pub(crate) fn agents(&self) -> impl Iterator<Item = &[u32]> {
        self.records.chunks(self.plan.layout().record.stride_words)
    }

    pub fn poses(&self, land: &Land) -> Poses {
        let record = &self.plan.layout().record;
        let position = record.floats("pos", 2);
        let lift = record.floats("lift", 1);
        let size = record.floats("size", 1);
        let colour = record.floats("colour", 3).or(record.floats("color", 3));
        let pose = |(agent, last_move): (&[u32], &Vec2)| {
            let xz_meters = Vec2::from(floats(agent, position).unwrap_or_default()) - land.offset_meters;
            let [lift_meters] = floats(agent, lift).unwrap_or([0.0]);
            let [scale] = floats(agent, size).unwrap_or([1.0]);
            let pose = Pose {
                xz_meters,
                height_meters: land.ground_at(xz_meters).y + lift_meters,
                heading_radians: last_move.exact_angle(),
            };
            Bits(pose.styled(scale, floats(agent, colour).map_or(Vec3::ONE, Vec3::from)))
        };
        Poses::Styled(self.agents().zip(&self.moves).map(pose).collect())
    }

    /// Writes the agents as JSON, one to a line. The text is streamed, since there can be millions of agents.
    pub fn write_agents(&self, file: &mut impl Write) -> io::Result<()> {
        let comma_before = |index: usize| if index == 0 { "" } else { ", " };
        write!(file, r#"{{"agents": ["#)?;
        for (index, agent) in self.agents().enumerate() {
            write!(file, "{}\n{{", comma_before(index).trim_end())?;
            let has_own_id = self.plan.layout().record.members.iter().any(|member| member.name == "id");
            if let Some(id) = self.population.ids.get(index).filter(|_| !has_own_id) {
                write!(file, r#""id": {id}, "#)?;
            }
            for (index, member) in self.plan.layout().record.members.iter().enumerate() {
                let (open, close) = if member.count == 1 { ("", "") } else { ("[", "]") };
                // A WGSL name has nothing that JSON would need escaped.
                write!(file, r#"{}"{}": {open}"#, comma_before(index), member.name)?;
                for (index, &bits) in agent[member.offset_words..][..member.count].iter().enumerate() {
                    match member.number {
                        Number::Float => write!(file, "{}{:?}", comma_before(index), f32::from_bits(bits)),
                        Number::Signed => write!(file, "{}{}", comma_before(index), bits.cast_signed()),
                        Number::Unsigned => write!(file, "{}{bits}", comma_before(index)),
                    }?;
                }
                write!(file, "{close}")?;
            }
            write!(file, "}}")?;
        }
        writeln!(file, "]}}")
    }
}
