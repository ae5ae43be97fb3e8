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
    /// Like `pass`, for running the user's code outside a picture.
    pub baking_pass: &'static str,
    /// Whether the baking pass can run once for each sample of the land, as `probe` needs.
    pub is_on_land: bool,
    /// A type that a file's function must name to have this role, if helpers are likely to have the role's name too.
    pub marker: Option<&'static str>,
    /// A file under `shaders/` with names that only this role's shaders have.
    pub contract: Option<&'static str>,
}

impl RoleInfo {
    const fn new(name: &'static str, pass: &'static str) -> Self {
        Self { name, signature: None, pass, baking_pass: pass, is_on_land: true, marker: None, contract: None }
    }

    const fn taking(self, argument: &'static str, input: &'static str, output: &'static str) -> Self {
        Self { signature: Some(Signature { argument, input, output }), ..self }
    }

    /// Like `taking`, for a function that is asked about something other than a sample of the land.
    const fn off_land(self, argument: &'static str, input: &'static str, output: &'static str) -> Self {
        Self { is_on_land: false, marker: Some(input), ..self.taking(argument, input, output) }
    }
}

/// The parts of `fn NAME(argument: input) -> output`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub argument: &'static str,
    pub input: &'static str,
    pub output: &'static str,
}

impl Role {
    pub const ELEVATION: Self = Self(&RoleInfo::new("elevation", "stack/elevation").taking("p", "Point", "f32"));
    pub const COLOUR: Self = Self(&RoleInfo {
        baking_pass: "stack/paint",
        ..RoleInfo::new("colour", "render/colour").taking("s", "Surface", "Material")
    });
    pub const WATER: Self = Self(&RoleInfo {
        baking_pass: "stack/water",
        ..RoleInfo::new("water", "render/water_surface").taking("w", "WaterPoint", "Water")
    });
    pub const MASK: Self = Self(&RoleInfo::new("mask", "stack/mask").taking("s", "Surface", "f32"));
    pub const SOLVER: Self = Self(&RoleInfo::new("solver", "contract/solver"));
    pub const AGENTS: Self = Self(&RoleInfo::new("agents", "contract/agents"));
    pub const SYSTEMS: Self = Self(&RoleInfo::new("systems", "contract/systems"));
    pub const SCATTER: Self = Self(&RoleInfo {
        marker: Some("Copy"),
        ..RoleInfo::new("scatter", "stack/scatter").taking("s", "Surface", "Copy")
    });
    pub const SOLID: Self = Self(&RoleInfo::new("solid", "stack/solid").off_land("p", "Point3", "f32"));
    pub const MODEL: Self = Self(&RoleInfo::new("model", "render/model").off_land("m", "ModelPoint", "Finish"));
    pub const SKY: Self = Self(&RoleInfo {
        baking_pass: "stack/sky",
        ..RoleInfo::new("sky", "render/sky").off_land("r", "SkyRay", "vec3f")
    });
    pub const IMAGE: Self = Self(&RoleInfo {
        contract: Some("contract/image"),
        ..RoleInfo::new("image", "render/image").off_land("p", "ImagePoint", "vec3f")
    });

    /// The pass that runs a colour shader at the vertices near the eye, if that shader moves the surface.
    pub const DISPLACING_PASS: &str = "render/displace";

    /// If an entity has several components with a `FallbackShader`, its shader has the earliest of their roles.
    pub const ALL: &[Self] = &[
        Self::ELEVATION,
        Self::COLOUR,
        Self::WATER,
        Self::MASK,
        Self::SOLVER,
        Self::AGENTS,
        Self::SYSTEMS,
        Self::SCATTER,
        Self::SOLID,
        Self::MODEL,
        Self::SKY,
        Self::IMAGE,
    ];

    pub fn is_process(self) -> bool {
        self == Self::SOLVER || self == Self::AGENTS
    }

    /// Whether the role's shaders have names that others lack.
    pub fn has_own_names(self) -> bool {
        self.signature.is_none() || self.contract.is_some()
    }
}

impl std::ops::Deref for Role {
    type Target = RoleInfo;

    fn deref(&self) -> &RoleInfo {
        self.0
    }
}
