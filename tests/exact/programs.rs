//! Seeded random programs. They work on whole numbers, so the CPU and the driver must agree to the bit.

use super::on_both;
use crate::abuse::{Dice, rounds};
use crate::support::Project;

const FUNCTIONS: usize = 3;
/// `long` is past the length at which an array is kept in memory.
const DECLARATIONS: &str = "struct Pair { one: u32, three: vec3u }
    struct Nest { pairs: array<Pair, 2>, flag: bool }
    const TABLE = array(3u, 141u, 59u, 26u, 535u, 8u, 97u);
    var<private> total: u32 = 7u;
    var<private> nest: Nest;
    var<private> long: array<u32, 70>;";

#[derive(Clone, Copy)]
struct Position {
    /// How many functions have been declared, and so can be called.
    callable: usize,
    depth: usize,
    is_in_loop: bool,
    can_break: bool,
    can_return: bool,
}

struct Writer {
    dice: Dice,
    loop_count: usize,
}

impl Writer {
    fn index(&mut self, len: usize, depth: usize) -> String {
        if depth == 0 || self.dice.below(3) == 0 {
            return self.dice.below(len).to_string();
        }
        format!("({} ^ salt) % {len}u", self.number(depth - 1))
    }

    fn variable(&mut self, depth: usize) -> String {
        match self.dice.below(10) {
            0 => "total".to_owned(),
            1 => "(*out)".to_owned(),
            2 => format!("long[{}]", self.index(70, depth)),
            3 => format!("short[{}]", self.index(5, depth)),
            4 => format!("nest.pairs[{}].three[{}]", self.index(2, depth), self.index(3, depth)),
            5 => "pair.one".to_owned(),
            6 | 7 => "x".to_owned(),
            _ => "y".to_owned(),
        }
    }

    fn number(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.variable(0) };
        let number = match self.dice.below(12) {
            0 => format!("({} + {}u)", self.variable(depth), self.dice.below(1 << 30)),
            1 => format!("TABLE[({} ^ salt) % 7u] * salt", self.number(depth)),
            2 => format!("select({}, {}, {})", self.number(depth), self.number(depth), self.condition(depth)),
            3 => format!("({} >> {}u)", self.variable(depth), self.dice.below(32)),
            4 => format!("max({}, {})", self.number(depth), self.number(depth)),
            5 => format!("array(x, y, salt)[{}]", self.index(3, depth)),
            6 | 7 => self.variable(depth),
            _ => format!(
                "(({}) {} ({}))",
                self.number(depth),
                self.dice.pick(&["+", "-", "*", "^", "/"]),
                self.number(depth)
            ),
        };
        format!("({number})")
    }

    fn condition(&mut self, depth: usize) -> String {
        match self.dice.below(8) {
            0 if depth > 0 => format!("({} && {})", self.condition(depth - 1), self.condition(depth - 1)),
            1 if depth > 0 => format!("({} || !{})", self.condition(depth - 1), self.condition(depth - 1)),
            2 => "nest.flag".to_owned(),
            // With no `salt`, this may be known before the shader runs.
            3 => format!("(({} & 1u) == 0u)", self.variable(0)),
            _ => format!("((({} ^ salt) % {}u) == 0u)", self.number(depth), 2 + self.dice.below(4)),
        }
    }

    fn block(&mut self, position: Position) -> String {
        let within = Position { depth: position.depth.saturating_sub(1), ..position };
        let mut statements: String = (0..1 + self.dice.below(3)).map(|_| self.statement(within) + "\n").collect();
        statements += &match self.dice.below(9) {
            0 | 1 if position.can_break => "break;".to_owned(),
            2 | 3 if position.is_in_loop => "continue;".to_owned(),
            4 if position.can_return => format!("return {};", self.number(1)),
            _ => String::new(),
        };
        format!("{{\n{statements}}}")
    }

    fn statement(&mut self, position: Position) -> String {
        match self.dice.below(if position.depth == 0 { 7 } else { 15 }) {
            0 => format!("nest.flag = {};", self.condition(1)),
            1 => format!(
                "pair = nest.pairs[{}]; nest.pairs[{}] = Pair(x, vec3u(y));",
                self.index(2, 1),
                self.index(2, 1)
            ),
            2 if position.callable > 0 => {
                format!(
                    "{{ let found = f{}({}, &y); x ^= found; }}",
                    self.dice.below(position.callable),
                    self.number(1)
                )
            }
            2..7 => format!("{} {} {};", self.variable(1), self.dice.pick(&["=", "+=", "^="]), self.number(2)),
            7 | 8 => format!("if {} {}", self.condition(1), self.block(position)),
            9 | 10 => format!("if {} {} else {}", self.condition(1), self.block(position), self.block(position)),
            11 => {
                let case = Position { can_break: true, ..position };
                let [first, second, other] = [(); 3].map(|()| self.block(case));
                format!(
                    "switch ({} ^ salt) % 6u {{ case 0u, 3u: {first} case 4u, default: {other} case 1u: {second} }}",
                    self.number(1)
                )
            }
            _ => self.repetition(position),
        }
    }

    fn repetition(&mut self, position: Position) -> String {
        self.loop_count += 1;
        let counter = format!("i{}", self.loop_count);
        let limit =
            if self.dice.below(2) == 0 { format!("{}u", self.dice.below(4)) } else { "(salt >> 7u) % 4u".to_owned() };
        let inside = Position { is_in_loop: true, can_break: true, depth: position.depth - 1, ..position };
        let body = format!("x += {counter}; {} {}", self.statement(inside), self.statement(inside));
        if self.dice.below(2) == 0 {
            return format!("for (var {counter} = 0u; {counter} < {limit}; {counter}++) {{ {body} }}");
        }
        let last = self.statement(Position { depth: 0, callable: 0, ..position });
        format!(
            "{{ var {counter} = 0u; loop {{ {body} continuing {{ {last} {counter}++; break if {counter} > {limit}; }} }} }}"
        )
    }

    fn program(&mut self) -> String {
        let mut text = DECLARATIONS.to_owned();
        for callable in 0..FUNCTIONS {
            let top = Position { callable, depth: 1 + callable, is_in_loop: false, can_break: false, can_return: true };
            let body: String = (0..4).map(|_| self.statement(top) + "\n").collect();
            text += &format!(
                "\nfn f{callable}(salt: u32, out: ptr<function, u32>) -> u32 {{
                var x = salt; var y = 5u; var pair = Pair(); var short = array(1u, 2u, salt, 4u, 5u);
                {body} return x + 3u * y + 5u * pair.one + 7u * short[salt % 5u];\n}}"
            );
        }
        text + "\nfn elevation(p: Point) -> f32 {
            let salt = talweg::hash::hash2(vec2i(round(p.uv * 22.0)), 1u);
            var out = 1u;
            let first = f1(~salt, &out);
            let last = f2(salt, &out);
            let state = total + long[salt % 70u] + long[0] + nest.pairs[0].three.y + nest.pairs[1].one + u32(nest.flag);
            return f32(talweg::hash::hash_u32(first + 3u * last + 5u * out + state) >> 8u);\n}"
    }
}

#[test]
fn random_programs_agree_with_the_driver() {
    let project = Project::small("", "");
    for seed in 0..rounds(8, 500) as u32 {
        let program = Writer { dice: Dice(seed << 16), loop_count: 0 }.program();
        project.write("elevation.wgsl", &program);
        // The last batch of 23 by 23 samples is not full.
        let [exact, driven] = on_both(&project, 23);
        assert!(exact == driven && exact.range().0 < exact.range().1, "seed {seed}:\n{program}");
    }
}
