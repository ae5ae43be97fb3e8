@tool
extends EditorScript
## Imports the Talweg export that this file lies in, into the open scene. It needs Terrain3D.
##
## Run it again after each export: it replaces the regions, with all that was painted on them.
## Layers are Terrain3D's textures, in the order of `import.txt`.
## A scatter is drawn with the mesh of its name in this folder, such as `spruce.tres`, or a cone.

const MAPS: Array[String] = ["height%s.exr", "control%s.exr", "albedo%s.png"]

var _folder: String
var _scene: Node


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
	if "scatter.json" in record["files"]:
		for scatter: Dictionary in _read("scatter.json")["scatters"]:
			var node := _child(parent, "scatter_%s" % scatter["name"], MultiMeshInstance3D)
			(node as MultiMeshInstance3D).multimesh = _copies(scatter)
			(node as Node3D).position = corner * terrain.vertex_spacing
	for surface: Dictionary in _read("water.json")["surfaces"]:
		var node := _child(parent, "water_%s" % surface["name"], MeshInstance3D) as MeshInstance3D
		node.mesh = _water(surface["corners"])
		node.position = corner * terrain.vertex_spacing
	_import_solids(parent, record, corner * terrain.vertex_spacing)
	EditorInterface.mark_scene_as_unsaved()


func _read(file: String) -> Dictionary:
	return JSON.parse_string(FileAccess.get_file_as_string(_folder.path_join(file)))


## The child of this name, which is made if it is missing.
func _child(parent: Node, wish: String, kind: Variant) -> Node:
	var child := parent.get_node_or_null(wish.validate_node_name())
	if child == null:
		child = kind.new()
		child.name = wish.validate_node_name()
		parent.add_child(child)
		child.owner = _scene
	return child


## The images of each tile, by its corner in samples; or none at all, if any cannot be read.
func _load_tiles(record: Dictionary) -> Dictionary:
	var tiles := {}
	for tile: Dictionary in record["placement"]["tiles"]:
		var images: Array[Image] = []
		for pattern: String in MAPS:
			# Godot's own import of these would compress them.
			var path := _folder.path_join(pattern % tile["suffix"])
			var image := Image.load_from_file(ProjectSettings.globalize_path(path))
			if image == null:
				push_error("Talweg: cannot read %s; nothing was changed" % path)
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
	if terrain.assets.get_texture_count() == 0:
		terrain.material.show_checkered = false
		terrain.material.show_colormap = true


## Takes each solid's finest level. `corner` is where the land starts, in the scene.
func _import_solids(parent: Node, record: Dictionary, corner: Vector3) -> void:
	var old := parent.get_node_or_null("Solids")
	if old != null:
		old.free()
	for file: String in record["files"]:
		if not file.ends_with(".glb"):
			continue
		var solids := _child(parent, "Solids", Node3D) as Node3D
		solids.position = corner + _vector(record["placement"]["middle"])
		solids.scale = Vector3.ONE * record["placement"]["units_per_meter"]
		var state := GLTFState.new()
		var path := ProjectSettings.globalize_path(_folder.path_join(file))
		if GLTFDocument.new().append_from_file(path, state) != OK:
			push_error("Talweg: cannot read %s" % path)
		for level: GLTFMesh in state.get_meshes():
			if level.original_name.ends_with("_LOD0"):
				var node := _child(solids, level.original_name, MeshInstance3D) as MeshInstance3D
				node.mesh = level.mesh.get_mesh()


func _model(mesh_name: String) -> Mesh:
	for extension: String in ["tres", "res", "obj"]:
		var path := _folder.path_join("%s.%s" % [mesh_name.get_file().get_basename(), extension])
		if ResourceLoader.exists(path):
			return load(path) as Mesh
	var cone := CylinderMesh.new()
	cone.top_radius = 0.0
	cone.radial_segments = 6
	cone.rings = 0
	return cone


func _vector(numbers: Array, first: int = 0) -> Vector3:
	return Vector3(numbers[first], numbers[first + 1], numbers[first + 2])


func _copies(scatter: Dictionary) -> MultiMesh:
	var copies := MultiMesh.new()
	copies.transform_format = MultiMesh.TRANSFORM_3D
	copies.mesh = _model(scatter["mesh"])
	copies.instance_count = scatter["copies"].size()
	var box := copies.mesh.get_aabb()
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
