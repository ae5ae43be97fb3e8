@tool
extends EditorScript
## Imports the Talweg export that this file lies in, into the open scene. It needs Terrain3D.
##
## Run it again after each export: it replaces the regions, with all that was painted on them.
## Nodes that you have added stay, and so do textures that you have put in place of Talweg's.
## A scatter is drawn with the exported model, or the mesh of its name here, such as `spruce.tres`.

const MAPS: Array[String] = ["height%s.exr", "control%s.exr", "albedo%s.png"]
## Marks the nodes and textures that this script has made.
const MARK := "talweg"
## Haze and fog are given by the distance at which they hide half of what is behind them.
const HALF_OPTICAL_DEPTH := 0.693

var _folder: String
var _scene: Node
var _updated: Array[Node] = []


func _run() -> void:
	_folder = (get_script() as Script).resource_path.get_base_dir()
	_scene = EditorInterface.get_edited_scene_root()
	if _scene == null:
		push_error("Talweg: open a 3D scene first")
		return
	var record := _read("import.json")
	var size := int(record["import"]["Region Size"])
	var regions := ceili(maxf(record["width"], record["height"]) / size)
	# Half of Terrain3D's regions lie before the origin. Only land that needs them starts there.
	var first_region := mini(0, int(Terrain3DData.REGION_MAP_SIZE / 2.0) - regions)
	if Terrain3DData.get_region_map_index(Vector2i(first_region, first_region)) < 0:
		push_error("Talweg: Terrain3D cannot hold %d regions a side; nothing was changed" % regions)
		return
	var tiles := _load_tiles(record)
	if tiles.is_empty():
		return
	var parent := _child(_scene, "Talweg_%s" % _folder.get_file(), Node3D)
	var terrain := _child(parent, "Terrain", Terrain3D) as Terrain3D
	var corner := Vector3(first_region * size, 0.0, first_region * size)
	_import_land(terrain, record, tiles, corner)
	var level := _read("level.json")
	_import_layers(terrain, level["layers"])
	var things := _child(parent, "Level", Node3D) as Node3D
	things.position = corner * terrain.vertex_spacing
	for scatter: Dictionary in _listed(record, "scatter", "scatters"):
		var node := _child(things, "scatter_%s" % scatter["name"], MultiMeshInstance3D)
		(node as MultiMeshInstance3D).multimesh = _copies(scatter, level["models"])
	for surface: Dictionary in _read("water.json")["surfaces"]:
		var node := _child(things, "water_%s" % surface["name"], MeshInstance3D) as MeshInstance3D
		node.mesh = _water(surface["corners"])
	_import_meshes(things, record)
	_import_lines(things, "road", _listed(record, "roads", "roads"))
	_import_lines(things, "river", _listed(record, "rivers", "rivers"))
	_import_setting(things, level)
	_remove_stale(parent)
	EditorInterface.mark_scene_as_unsaved()


func _read(file: String) -> Dictionary:
	return JSON.parse_string(FileAccess.get_file_as_string(_folder.path_join(file)))


func _listed(record: Dictionary, stem: String, key: String) -> Array:
	if "%s.json" % stem in record["files"]:
		return _read("%s.json" % stem)[key]
	return []


func _image(file: String) -> Image:
	# Godot's own import of these would compress them.
	return Image.load_from_file(ProjectSettings.globalize_path(_folder.path_join(file)))


## The child of this name, which is made if it is missing.
func _child(parent: Node, wish: String, kind: Variant) -> Node:
	var child := parent.get_node_or_null(wish.validate_node_name())
	if child == null:
		child = kind.new()
		child.name = wish.validate_node_name()
		parent.add_child(child)
		child.owner = _scene
	child.set_meta(MARK, true)
	_updated.append(child)
	return child


## Removes what an earlier import made and this one did not, unless it holds a node of the user's.
func _remove_stale(parent: Node) -> void:
	for child: Node in parent.get_children():
		if child.has_meta(MARK) and child.name != "Terrain":
			_remove_stale(child)
			if child not in _updated and child.get_child_count() == 0:
				child.free()


## The images of each tile, by its corner in samples; or none at all, if any cannot be read.
func _load_tiles(record: Dictionary) -> Dictionary:
	var tiles := {}
	for tile: Dictionary in record["placement"]["tiles"]:
		var images: Array[Image] = []
		for pattern: String in MAPS:
			var file: String = pattern % tile["suffix"]
			var image := _image(file)
			if image == null:
				push_error("Talweg: cannot read %s in %s; nothing was changed" % [file, _folder])
				return {}
			images.append(image)
		images[Terrain3DRegion.TYPE_HEIGHT].convert(Image.FORMAT_RF)
		images[Terrain3DRegion.TYPE_CONTROL].convert(Image.FORMAT_RF)
		tiles[Vector3(tile["column"], 0.0, tile["row"])] = images
	return tiles


## `corner` is where the land starts, in samples.
func _import_land(
	terrain: Terrain3D, record: Dictionary, tiles: Dictionary, corner: Vector3
) -> void:
	var directory := _folder.path_join("regions")
	DirAccess.make_dir_recursive_absolute(directory)
	terrain.data_directory = directory
	for region: Terrain3DRegion in terrain.data.get_regions_active():
		terrain.data.remove_region(region, false)
	# Until they are saved they are only marked as deleted, and would stay so once imported.
	terrain.data.save_directory(directory)
	terrain.change_region_size(int(record["import"]["Region Size"]))
	# Terrain3D divides positions by the spacing and rounds down, which is exact only at 1.
	terrain.vertex_spacing = 1.0
	for offset: Vector3 in tiles:
		var scale: float = record["import"]["Import Scale"]
		terrain.data.import_images(tiles[offset], corner + offset, 0.0, scale)
	terrain.vertex_spacing = record["import"]["Vertex Spacing"]
	terrain.data.save_directory(directory)


## Terrain3D multiplies its textures by the land's colour, so each is divided by its own mean.
func _import_layers(terrain: Terrain3D, layers: Array) -> void:
	terrain.material.show_checkered = false
	terrain.material.show_colormap = layers.is_empty() and terrain.assets.get_texture_count() == 0
	var id := 0
	for layer: Dictionary in layers:
		# Terrain3D's list has no gaps, so a layer that is not in use takes the next one's textures.
		while id < int(layer["number"]):
			if id >= terrain.assets.get_texture_count():
				terrain.assets.set_texture(id, Terrain3DTextureAsset.new())
			var asset := terrain.assets.get_texture(id) as Terrain3DTextureAsset
			if asset.albedo_texture == null or asset.albedo_texture.has_meta(MARK):
				var gain := Vector3.ONE / _vector(layer["mean"]).maxf(0.01)
				asset.name = "layer_%d" % (id + 1)
				asset.albedo_color = Color(gain.x, gain.y, gain.z).linear_to_srgb()
				asset.albedo_texture = _packed(layer["albedo"], "")
				asset.normal_texture = _packed(layer["normal"], layer["roughness"])
				asset.uv_scale = 1.0 / layer["size"]
			id += 1


## A texture with the red of `alpha_file` as its alpha.
func _packed(file: String, alpha_file: String) -> ImageTexture:
	var image := _image(file)
	image.convert(Image.FORMAT_RGBA8)
	if alpha_file != "":
		var alphas := _image(alpha_file)
		for y: int in range(image.get_height()):
			for x: int in range(image.get_width()):
				image.set_pixel(x, y, Color(image.get_pixel(x, y), alphas.get_pixel(x, y).r))
	image.generate_mipmaps()
	var texture := ImageTexture.create_from_image(image)
	texture.set_meta(MARK, true)
	return texture


## Each mesh of a glTF file by its name, but for the coarser levels: Godot makes its own.
func _meshes_in(file: String) -> Dictionary:
	var meshes := {}
	var state := GLTFState.new()
	state.set_handle_binary_image(GLTFState.HANDLE_BINARY_EMBED_AS_UNCOMPRESSED)
	var path := ProjectSettings.globalize_path(_folder.path_join(file))
	if GLTFDocument.new().append_from_file(path, state) != OK:
		push_error("Talweg: cannot read %s" % path)
	for part: GLTFMesh in state.get_meshes():
		if "_LOD" not in part.original_name or part.original_name.ends_with("_LOD0"):
			part.mesh.generate_lods(25.0, 60.0, [])
			meshes[part.original_name] = part.mesh.get_mesh()
	return meshes


## Solids and roads, which are in metres from the land's middle.
func _import_meshes(parent: Node, record: Dictionary) -> void:
	for file: String in record["files"]:
		if file.begins_with("solids") or file == "roads.glb":
			var meshes := _meshes_in(file)
			for mesh_name: String in meshes:
				var node := _child(parent, "mesh_%s" % mesh_name, MeshInstance3D) as MeshInstance3D
				node.mesh = meshes[mesh_name]
				node.position = _vector(record["placement"]["middle"])
				node.scale = Vector3.ONE * record["placement"]["units_per_meter"]


func _import_lines(parent: Node, kind: String, lines: Array) -> void:
	for index: int in range(lines.size()):
		var path := _child(parent, "%s_%d" % [kind, index], Path3D) as Path3D
		var widths := PackedFloat32Array()
		path.curve = Curve3D.new()
		for point: Dictionary in lines[index]["points"]:
			path.curve.add_point(_vector(point["position"]))
			widths.append(point["width"])
		path.set_meta("widths", widths)


func _import_setting(parent: Node, level: Dictionary) -> void:
	for site: Dictionary in level["sites"]:
		var marker := _child(parent, "site_%s" % site["name"], Marker3D) as Marker3D
		marker.position = _vector(site["position"])
		marker.rotation_degrees = Vector3(0.0, site["turn"], 0.0)
		marker.set_meta("size", Vector2(site["size"][0], site["size"][1]))
	var sun := _child(parent, "Sun", DirectionalLight3D) as DirectionalLight3D
	sun.quaternion = Quaternion(Vector3.BACK, _vector(level["sun"]["toward"]).normalized())
	sun.light_color = _colour(level["sun"]["colour"])
	sun.light_energy = level["sun"]["intensity"]
	sun.light_angular_distance = level["sun"]["width"]
	sun.shadow_enabled = true
	var camera := _child(parent, "Camera", Camera3D) as Camera3D
	var view: Dictionary = level["camera"]
	camera.position = _vector(view["position"])
	camera.basis = Basis.looking_at(_vector(view["forward"]), _vector(view["up"]))
	camera.fov = view["field_of_view"]
	camera.far = maxf(camera.far, 4.0 * camera.position.length())
	var world := _child(parent, "Air", WorldEnvironment) as WorldEnvironment
	if world.environment == null:
		world.environment = Environment.new()
		world.environment.background_mode = Environment.BG_SKY
		world.environment.sky = Sky.new()
		world.environment.sky.sky_material = PhysicalSkyMaterial.new()
	world.environment.fog_enabled = true
	world.environment.fog_sky_affect = 0.0
	var haze: float = level["haze"]
	world.environment.fog_density = HALF_OPTICAL_DEPTH / haze if haze > 0.0 else 0.0
	world.environment.fog_height_density = 0.0
	for fog: Dictionary in level["fog"]:
		world.environment.fog_height = fog["top"]
		world.environment.fog_height_density = HALF_OPTICAL_DEPTH / fog["visibility"]
		world.environment.fog_light_color = _colour(fog["colour"])


## The user's own mesh for a scatter, if there is one.
func _own_model(mesh_name: String) -> Mesh:
	for extension: String in ["tres", "res", "obj"]:
		var path := _folder.path_join("%s.%s" % [mesh_name.get_file().get_basename(), extension])
		if ResourceLoader.exists(path):
			return load(path) as Mesh
	return null


func _colour(linear: Array) -> Color:
	return Color(linear[0], linear[1], linear[2]).linear_to_srgb()


func _vector(numbers: Array, first: int = 0) -> Vector3:
	return Vector3(numbers[first], numbers[first + 1], numbers[first + 2])


func _copies(scatter: Dictionary, models: Array) -> MultiMesh:
	var copies := MultiMesh.new()
	copies.transform_format = MultiMesh.TRANSFORM_3D
	copies.mesh = _own_model(scatter["mesh"])
	# An exported model is 1 high, and stands on the origin.
	var box := AABB(Vector3.ZERO, Vector3.ONE) if copies.mesh == null else copies.mesh.get_aabb()
	for model: Dictionary in models:
		if copies.mesh == null and model["scatter"] == scatter["name"]:
			copies.mesh = _meshes_in(model["file"]).values().front()
	copies.instance_count = scatter["copies"].size()
	for index: int in copies.instance_count:
		var copy: Dictionary = scatter["copies"][index]
		var lean := Basis(Quaternion(Vector3.UP, _vector(copy.get("up", [0, 1, 0])).normalized()))
		var size: float = copy["height"] / box.size.y
		var basis := (lean * Basis(Vector3.UP, deg_to_rad(copy["turn"]))).scaled(Vector3.ONE * size)
		var foot := _vector(copy["position"]) - basis.y * box.position.y
		copies.set_instance_transform(index, Transform3D(basis, foot))
	return copies


func _water(corners: Array) -> ArrayMesh:
	var material := StandardMaterial3D.new()
	material.albedo_color = Color(0.1, 0.3, 0.38)
	material.roughness = 0.08
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	surface.set_material(material)
	surface.set_normal(Vector3.UP)
	for first: int in range(0, corners.size(), 12):
		# Godot's front faces run clockwise.
		for corner: int in [0, 2, 1, 0, 3, 2]:
			surface.add_vertex(_vector(corners, first + 3 * corner))
	return surface.commit()
