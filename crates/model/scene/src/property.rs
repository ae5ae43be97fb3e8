//! What a component declares about itself. The editor and the engine go by these declarations, and know few components
//! by name.

use crate::Role;

/// Where the Add menu and the manual list a component. It decides nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Menu {
    Shape,
    Landform,
    Erosion,
    Nature,
    Process,
    Level,
    Solid,
    Field,
    Water,
    Weather,
    Dressing,
    Scene,
}

impl Menu {
    pub const ALL: [Self; 12] = [
        Self::Shape,
        Self::Landform,
        Self::Erosion,
        Self::Nature,
        Self::Process,
        Self::Level,
        Self::Solid,
        Self::Field,
        Self::Water,
        Self::Weather,
        Self::Dressing,
        Self::Scene,
    ];
}

/// The part of a cliff that is worn back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Undercut {
    SoftBeds,
    WaveLine,
}

#[derive(Clone, Copy, Debug)]
pub enum Property {
    /// A scene has at most one enabled component of this kind.
    Single,
    /// The component's `position` is the entity's. All placed components share it, and a `parent` carries it along.
    Placed,
    /// The entity moves by itself, and a parent only says where it starts.
    MovesItself,
    /// A system moves the entity with the clock, so the editor must draw it anew as time passes.
    Animates,
    /// The component draws copies of its entity's `model`, which is then not drawn by itself.
    DrawsModel,

    /// The component's `seed` decides a run's chance, and not the land's design, so a sweep varies it.
    SeedsRuns,
    /// Users' systems can read and change the component's numbers, switches and colours.
    OpenToSystems,

    /// A step of the stack that shapes the land.
    Shapes,
    /// A step of the stack that adds one landform, which has handles in the editor.
    Landform,
    /// A step of the stack that erodes the land.
    Erodes,
    /// A step of the stack that runs a shipped solver, whose parameters and maps are the component's fields.
    NaturalProcess,
    /// A step of the stack that runs a user's solver or agents.
    UserProcess,
    /// A step that is built on the finished land wherever it stands in the stack. Lower numbers are built first.
    BuiltLast(u8),
    /// A step that gives its `mask` a meaning of its own. The work of any other is multiplied by that.
    MasksItself,
    /// A process that keeps running with the clock while its field `live` is set.
    CanRunLive,
    /// A step that lays snow, ice or sand.
    LaysCover,
    /// A step that can leave water in the field `lake`.
    MakesLakes,
    /// A step that leaves a lake in every hollow, whatever its settings.
    FillsHollows,
    /// A step that is measured in samples, and so gives other land on another grid.
    MeasuredInSamples,
    /// A step whose setting `undercut` hollows out the finished land's cliffs.
    Undercuts(Undercut),
    /// A step that finds its own `points` when it is given none.
    FindsPoints,

    /// The component gives a field, which is named after its entity.
    GivesField,
    /// Like `GivesField`, for a field that runs from 0 to 1.
    GivesMask,
    /// The component confines the work of its entity's children. It gives a mask, or multiplies its entity's own.
    Confines,
    /// The component can be the child of a region, as every step can.
    CanBeConfined,
    /// The component gives the field `hardness`, which a step follows unless it names a mask.
    GivesHardness,

    /// The component makes a scene have running water.
    RunsWater,
    /// The component holds the settings of running water. Disabling it switches the water off.
    ControlsWater,

    /// The component takes a shader of this role.
    Shader(Role),
    /// Like `Shader`, but any other component of the entity that takes a shader has priority.
    FallbackShader(Role),
    /// The file under `shaders/`, without its extension, that runs while the entity names no shader.
    ShippedShader(&'static str),
    /// A field that names a picture file.
    PictureFile(&'static str),
    /// A field that names a panorama file.
    PanoramaFile(&'static str),

    /// The component's icon, by its name in the Lucide font.
    Icon(&'static str),
    /// The width in metres of the terrain that the default lengths suit. The editor scales them to the scene's.
    SizedFor(f32),
    /// A field whose default is `auto`, and the length in metres that the editor scales for it in the same way.
    UsualLength(&'static str, f32),
    /// Another component, by name, that the editor adds along with this one.
    Needs(&'static str),
}

/// The value in a kind's first property of this variant: `property!(kind, Icon)`.
#[macro_export]
macro_rules! property {
    ($kind:expr, $variant:ident) => {
        $kind.properties.iter().find_map(|property| match *property {
            $crate::schema::Property::$variant(value) => Some(value),
            _ => None,
        })
    };
}
