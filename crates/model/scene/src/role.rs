//! The roles that a user's shader can have.

/// Which function of the shader contract a file provides, and the passes that run it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Role(&'static RoleInfo);

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct RoleInfo {
    /// The name of the role's function, and of its files under `shaders/defaults` and `shaders/starters`.
    pub name: &'static str,
    /// `None` for a process or systems, whose functions are written in terms of the user's own structs.
    pub signature: Option<Signature>,
    /// The file under `shaders/` that runs the user's code.
    pub pass: &'static str,
    /// Like `pass`, for running the user's code once for each sample of a grid.
    pub baking_pass: &'static str,
}

/// The parts of `fn NAME(argument: input) -> output`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub argument: &'static str,
    pub input: &'static str,
    pub output: &'static str,
}

impl Role {
    pub const ELEVATION: Self = Self(&RoleInfo {
        name: "elevation",
        signature: Some(Signature { argument: "p", input: "Point", output: "f32" }),
        pass: "stack/elevation",
        baking_pass: "stack/elevation",
    });
    pub const COLOUR: Self = Self(&RoleInfo {
        name: "colour",
        signature: Some(Signature { argument: "s", input: "Surface", output: "Material" }),
        pass: "render/colour",
        baking_pass: "stack/paint",
    });
    pub const WATER: Self = Self(&RoleInfo {
        name: "water",
        signature: Some(Signature { argument: "w", input: "WaterPoint", output: "Water" }),
        pass: "render/water_surface",
        baking_pass: "stack/water",
    });
    pub const MASK: Self = Self(&RoleInfo {
        name: "mask",
        signature: Some(Signature { argument: "s", input: "Surface", output: "f32" }),
        pass: "stack/mask",
        baking_pass: "stack/mask",
    });
    pub const SOLVER: Self =
        Self(&RoleInfo { name: "solver", signature: None, pass: "contract/solver", baking_pass: "contract/solver" });
    pub const AGENTS: Self =
        Self(&RoleInfo { name: "agents", signature: None, pass: "contract/agents", baking_pass: "contract/agents" });
    pub const SYSTEMS: Self =
        Self(&RoleInfo { name: "systems", signature: None, pass: "contract/systems", baking_pass: "contract/systems" });
    pub const SCATTER: Self = Self(&RoleInfo {
        name: "scatter",
        signature: Some(Signature { argument: "s", input: "Surface", output: "Copy" }),
        pass: "stack/scatter",
        baking_pass: "stack/scatter",
    });

    pub const ALL: &[Self] = &[
        Self::ELEVATION,
        Self::COLOUR,
        Self::WATER,
        Self::MASK,
        Self::SOLVER,
        Self::AGENTS,
        Self::SYSTEMS,
        Self::SCATTER,
    ];

    pub fn is_process(self) -> bool {
        self == Self::SOLVER || self == Self::AGENTS
    }

    /// Whether the role's shaders have names that others lack.
    pub fn has_own_names(self) -> bool {
        self.signature.is_none()
    }
}

impl std::ops::Deref for Role {
    type Target = RoleInfo;

    fn deref(&self) -> &RoleInfo {
        self.0
    }
}
