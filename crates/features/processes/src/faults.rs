//! What went wrong in a dispatch, from the two words that it leaves in `faults`.
//!
//! The first word reports a number that is not finite: 32 times the index of the sample or agent, plus the index of the
//! number. The numbers of a `Trace` start at 16. The second word reports either a look past `reach`, as two biased
//! halves, or the index of a sum that has grown too large. Both words are complemented, so that 0 is no fault and the
//! lowest index wins whatever the order of threads.

use talweg_core::Diagnostic;
use talweg_fields::Lattice;

use crate::plan::ProcessPlan;

const FIRST_OF_TRACE: usize = 16;
const OFFSET_BIAS: i32 = 32768;

/// The diagnostic for a dispatch's fault words, if they hold a fault. `function` is an index into
/// `ProcessLayout::functions`, where 0 is the function that runs before any step. `ids` are those of agents that meet.
pub fn explain(
    plan: &ProcessPlan,
    map: Lattice,
    function: usize,
    step: u64,
    words: [u32; 2],
    ids: &[u32],
) -> Option<Diagnostic> {
    let [not_finite, other] = words.map(|word| (word != 0).then_some(!word as usize));
    not_finite.or(other)?;
    let shader = &plan.kernel.shader;
    let layout = plan.layout();
    let when = if function == 0 { "at the start".to_owned() } else { format!("in step {step}") };
    let function = &layout.functions[function];
    let id_of = |index: usize| ids.get(index).map_or(index, |&id| id as usize);
    let place = |sample: usize| {
        let meters = map.position_meters(sample);
        let column = sample % map.dims.columns;
        let row = sample / map.dims.columns;
        format!("at x = {:.2} m, z = {:.2} m (column {column}, row {row})", meters.x, meters.y)
    };
    Some(match (other, not_finite) {
        (Some(code), _) if layout.is_solver => {
            let [dx, dy] = [code >> 16, code & 0xffff].map(|half| half as i32 - OFFSET_BIAS);
            let message = format!(
                "`state_at({dx}, {dy})` looks past the `reach` of `{}`, which is {}, {when}",
                plan.name, plan.reach_samples
            );
            shader.error_in(function, &[&format!("state_at({dx},{dy})"), "state_at"], message)
        }
        (_, Some(code)) if code % 32 >= FIRST_OF_TRACE => {
            let name = &layout.trace.parts()[code % 32 - FIRST_OF_TRACE].name;
            let message =
                format!("agent {} emits a `{name}` that is not finite, or is past 2^30, {when}", id_of(code / 32));
            shader.error_in(function, &["emit"], message)
        }
        (_, Some(code)) => {
            let name = &layout.record.parts()[code % 32].name;
            let whose = if layout.is_solver { place(code / 32) } else { format!("for agent {}", id_of(code / 32)) };
            let advice =
                "look for a division by zero, `pow`, `sqrt` or `log` of a negative number, or a rule that overshoots";
            shader.error_in(function, &[], format!("`{name}` stops being finite {when}, first {whose}; {advice}"))
        }
        (Some(sum), None) => {
            let sample = sum / plan.trace_numbers();
            let name = &layout.trace.parts()[sum % plan.trace_numbers()].name;
            shader.error_in(
                function,
                &["emit"],
                format!("the sum of `{name}` is past 2^30 {when}, first {}; emit it in a larger unit", place(sample)),
            )
        }
        (None, None) => return None,
    })
}
