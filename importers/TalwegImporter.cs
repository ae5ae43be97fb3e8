// Imports a Talweg export into the open scene. Keep one copy in the project, as `Assets/Editor/TalwegImporter.cs`. Select an
// export's `import.json`, and choose Assets, Import Talweg Export; and again after each export.
//
// It needs Unity 2022.2 or later, and the package `com.unity.cloud.gltfast` for models. Objects that you have added stay, and so
// do textures that you have given a layer. A scatter is drawn with the exported model, or with your prefab of its name, such as `spruce`.
#if UNITY_EDITOR
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;

namespace Talweg
{
    public static class TalwegImporter
    {
        [Serializable] public class Tile { public string suffix; public int column, row; }
        [Serializable] public class Placement { public float[] north_west, spacing; public float low, span; public string[] layers; public Tile[] tiles; }
        [Serializable] public class Record { public int[] tile_size; public string[] files; public Placement placement; }
        [Serializable] public class Copy { public float[] position; public float turn, height; }
        [Serializable] public class Scatter { public string name, mesh; public Copy[] copies; }
        [Serializable] public class Scatters { public Scatter[] scatters = new Scatter[0]; }
        [Serializable] public class Surface { public string name; public float[] corners; }
        [Serializable] public class Water { public Surface[] surfaces; }
        [Serializable] public class Point { public float[] position; public float width; }
        [Serializable] public class Line { public string entity; public Point[] points; }
        [Serializable] public class Lines { public Line[] roads = new Line[0], rivers = new Line[0]; }
        [Serializable] public class ModelFile { public string scatter, file; }
        [Serializable] public class Cover { public string density, file; public float spacing, height, distance; }
        [Serializable] public class Layer { public int number; public float size; public string albedo, normal, roughness; }
        [Serializable] public class Site { public string name; public float[] position; public float turn; }
        [Serializable] public class Fog { public float[] colour; }
        [Serializable] public class Sun { public float[] toward, colour; public float intensity; }
        [Serializable] public class View { public float[] position, forward, up; public float field_of_view; }
        [Serializable] public class Level { public ModelFile[] models; public Cover[] covers; public Layer[] layers; public Site[] sites; public Fog[] fog; public float haze; public Sun sun; public View camera; }

        const string MenuPath = "Assets/Import Talweg Export";
        // The names of the objects that an import makes start with this.
        const string Prefix = "talweg ";
        // Haze is given by the distance at which it hides half of what is behind it.
        const float HalfOpticalDepth = 0.693f;

        // From the project's folder, which is the editor's working one.
        static string folder;
        static Record record;
        static Level level;
        static readonly HashSet<GameObject> updated = new HashSet<GameObject>();

        [MenuItem(MenuPath, true)]
        public static bool CanImport() => Path.GetFileName(AssetDatabase.GetAssetPath(Selection.activeObject)) == "import.json";

        [MenuItem(MenuPath)]
        public static void Import()
        {
            folder = Path.GetDirectoryName(AssetDatabase.GetAssetPath(Selection.activeObject)).Replace('\\', '/');
            var name = $"Talweg {Path.GetFileName(folder)}";
            record = Read<Record>("import.json");
            level = Read<Level>("level.json");
            var meshFile = record.files.FirstOrDefault(file => file.EndsWith(".glb"));
            if (meshFile != null && Load<GameObject>(meshFile) == null)
            {
                Debug.LogError($"Talweg: install the package com.unity.cloud.gltfast to read {meshFile}, and import again; nothing was changed");
                return;
            }
            updated.Clear();
            var scatters = Listed<Scatters>("scatter.json").scatters;
            var models = scatters.Select(Model).ToArray();
            var parent = GameObject.Find(name) ?? new GameObject(name);
            foreach (var tile in record.placement.tiles)
            {
                ImportTile(parent, tile, scatters, models);
                ImportMeshes(parent, $"solids{tile.suffix}");
            }
            ImportMeshes(parent, "roads");
            ImportLines(parent, "road", Listed<Lines>("roads.json").roads);
            ImportLines(parent, "river", Listed<Lines>("rivers.json").rivers);
            ImportSetting(parent);
            foreach (var surface in Read<Water>("water.json").surfaces)
            {
                ImportWater(parent, surface);
            }
            RemoveStale(parent);
            AssetDatabase.SaveAssets();
            UnityEditor.SceneManagement.EditorSceneManager.MarkSceneDirty(parent.scene);
        }

        static string PathOf(string file) => $"{folder}/{file}";

        static T Read<T>(string file) => JsonUtility.FromJson<T>(File.ReadAllText(PathOf(file)));

        static T Listed<T>(string file) where T : new() => record.files.Contains(file) ? Read<T>(file) : new T();

        static T Load<T>(string file) where T : UnityEngine.Object => AssetDatabase.LoadAssetAtPath<T>(PathOf(file));

        static Vector3 VectorOf(float[] numbers) => new Vector3(numbers[0], numbers[1], numbers[2]);

        static Color ColourOf(float[] linear) => new Color(linear[0], linear[1], linear[2]).gamma;

        static T Part<T>(GameObject owner) where T : Component => owner.TryGetComponent(out T found) ? found : owner.AddComponent<T>();

        static T Asset<T>(string file, Func<T> make) where T : UnityEngine.Object
        {
            var path = PathOf(string.Join("_", file.Split(Path.GetInvalidFileNameChars())));
            var asset = AssetDatabase.LoadAssetAtPath<T>(path);
            if (asset == null)
            {
                asset = make();
                AssetDatabase.CreateAsset(asset, path);
            }
            EditorUtility.SetDirty(asset);
            return asset;
        }

        static GameObject Child(GameObject parent, string name, Func<GameObject> make = null)
        {
            var found = parent.transform.Cast<Transform>().FirstOrDefault(own => own.name == Prefix + name);
            var child = found != null ? found.gameObject : make != null ? make() : new GameObject();
            child.name = Prefix + name;
            child.transform.SetParent(parent.transform, false);
            updated.Add(child);
            return child;
        }

        // What the user has put under an object that is no longer exported stays where it is.
        static void RemoveStale(GameObject parent)
        {
            foreach (var child in parent.transform.Cast<Transform>().Where(own => own.name.StartsWith(Prefix)).ToArray())
            {
                RemoveStale(child.gameObject);
                if (!updated.Contains(child.gameObject))
                {
                    foreach (var kept in child.Cast<Transform>().ToArray())
                    {
                        kept.SetParent(parent.transform, true);
                    }
                    UnityEngine.Object.DestroyImmediate(child.gameObject);
                }
            }
        }

        // South row first. Unity's own import of the file would compress it.
        static Color32[] Pixels(string file)
        {
            var texture = new Texture2D(2, 2);
            texture.LoadImage(File.ReadAllBytes(PathOf(file)));
            var pixels = texture.GetPixels32();
            UnityEngine.Object.DestroyImmediate(texture);
            return pixels;
        }

        static void ImportTile(GameObject parent, Tile tile, Scatter[] scatters, GameObject[] models)
        {
            var placement = record.placement;
            var side = record.tile_size[0];
            var data = Asset($"terrain{tile.suffix}.asset", () => new TerrainData());
            // The size follows the resolution, so it is set after that.
            data.heightmapResolution = side;
            data.size = new Vector3((side - 1) * placement.spacing[0], placement.span, (side - 1) * placement.spacing[1]);
            var bytes = File.ReadAllBytes(PathOf($"height{tile.suffix}.raw"));
            var heights = new float[side, side];
            for (var at = 0; at < side * side; at++)
            {
                heights[at / side, at % side] = BitConverter.ToUInt16(bytes, 2 * at) / 65535f;
            }
            data.SetHeights(0, 0, heights);
            ImportLayers(data, tile);
            ImportCovers(data, tile);
            ImportHoles(data, $"holes{tile.suffix}.png");

            var corner = new Vector3(
                placement.north_west[0] + tile.column * placement.spacing[0],
                placement.low,
                placement.north_west[2] - tile.row * placement.spacing[1] - data.size.z);
            ImportTrees(data, corner, scatters, models);
            var terrain = Child(parent, $"terrain{tile.suffix}", () => Terrain.CreateTerrainGameObject(data));
            terrain.transform.localPosition = corner;
            terrain.GetComponent<Terrain>().allowAutoConnect = true;
            foreach (var cover in level.covers.OrderBy(own => own.distance))
            {
                terrain.GetComponent<Terrain>().detailObjectDistance = cover.distance;
            }
        }

        static void ImportLayers(TerrainData data, Tile tile)
        {
            var pages = new[] { $"splat{tile.suffix}.png", $"splat2{tile.suffix}.png" }.Where(record.files.Contains).Select(Pixels).ToArray();
            var side = record.tile_size[0] - 1;
            data.alphamapResolution = side;
            var texels = data.alphamapResolution;
            var weights = new float[texels, texels, 4 * pages.Length];
            var layers = new TerrainLayer[4 * pages.Length];
            for (var layer = 0; layer < layers.Length; layer++)
            {
                for (var at = 0; at < texels * texels; at++)
                {
                    int row = at / texels * side / texels, column = at % texels * side / texels;
                    weights[at / texels, at % texels, layer] = ((Color)pages[layer / 4][row * side + column])[layer % 4];
                }
                layers[layer] = Asset($"{layer + 1} {record.placement.layers[layer]}.terrainlayer", () => new TerrainLayer());
            }
            foreach (var textures in level.layers.Where(own => own.number <= layers.Length))
            {
                GiveTextures(layers[textures.number - 1], textures);
            }
            data.terrainLayers = layers;
            data.SetAlphamaps(0, 0, weights);
        }

        static void GiveTextures(TerrainLayer layer, Layer textures)
        {
            // A texture from outside the folder is the user's.
            if (layer.diffuseTexture != null && Path.GetDirectoryName(AssetDatabase.GetAssetPath(layer.diffuseTexture)).Replace('\\', '/') != folder)
            {
                return;
            }
            var normals = (TextureImporter)AssetImporter.GetAtPath(PathOf(textures.normal));
            if (normals.textureType != TextureImporterType.NormalMap)
            {
                normals.textureType = TextureImporterType.NormalMap;
                normals.SaveAndReimport();
            }
            // A terrain takes the albedo's alpha for smoothness.
            var colours = Pixels(textures.albedo).Zip(Pixels(textures.roughness), (own, rough) => new Color32(own.r, own.g, own.b, (byte)(255 - rough.r))).ToArray();
            var side = (int)Math.Sqrt(colours.Length);
            var packed = Asset($"layer_{textures.number}.asset", () => new Texture2D(side, side));
            packed.SetPixels32(colours);
            packed.Apply();
            layer.diffuseTexture = packed;
            layer.normalMapTexture = Load<Texture2D>(textures.normal);
            layer.tileSize = new Vector2(textures.size, textures.size);
        }

        // The user's own details keep their places in the list, and what was painted of them.
        static void ImportCovers(TerrainData data, Tile tile)
        {
            var samples = record.tile_size[0];
            if (level.covers.Length > 0 && data.detailPrototypes.Length == 0)
            {
                data.SetDetailScatterMode(DetailScatterMode.CoverageMode);
                data.SetDetailResolution(Math.Min(samples - 1, 2048), 32);
            }
            var side = data.detailResolution;
            foreach (var cover in level.covers)
            {
                var model = Prefab(cover.density, cover.file, 1);
                var prototypes = data.detailPrototypes.ToList();
                var index = prototypes.FindIndex(own => own.prototype == model);
                if (index < 0)
                {
                    index = prototypes.Count;
                    prototypes.Add(new DetailPrototype { prototype = model, usePrototypeMesh = true, useInstancing = true, renderMode = DetailRenderMode.VertexLit });
                }
                prototypes[index].minWidth = prototypes[index].minHeight = 0.75f * cover.height;
                prototypes[index].maxWidth = prototypes[index].maxHeight = 1.25f * cover.height;
                data.detailPrototypes = prototypes.ToArray();
                var pixels = Pixels($"{cover.density}{tile.suffix}.png");
                var coverage = new int[side, side];
                for (var at = 0; at < side * side; at++)
                {
                    coverage[at / side, at % side] = pixels[at / side * samples / side * samples + at % side * samples / side].r * data.maxDetailScatterPerRes / 255;
                }
                data.SetDetailLayer(0, 0, index, coverage);
            }
        }

        static void ImportHoles(TerrainData data, string file)
        {
            var pixels = record.files.Contains(file) ? Pixels(file) : null;
            var side = data.holesResolution;
            var isSurface = new bool[side, side];
            for (var at = 0; at < side * side; at++)
            {
                isSurface[at / side, at % side] = pixels == null || pixels[at].r > 127;
            }
            data.SetHoles(0, 0, isSurface);
        }

        // The levels of detail of each object in a glTF file, finest first.
        static IEnumerable<IGrouping<string, MeshFilter>> ObjectsIn(string file) => Load<GameObject>(file).GetComponentsInChildren<MeshFilter>(true)
            .OrderBy(own => own.name)
            .GroupBy(own => own.name.Contains("_LOD") ? own.name.Substring(0, own.name.LastIndexOf("_LOD")) : own.name);

        static Renderer Show(GameObject owner, MeshFilter source)
        {
            Part<MeshFilter>(owner).sharedMesh = source.sharedMesh;
            var renderer = Part<MeshRenderer>(owner);
            renderer.sharedMaterials = source.GetComponent<MeshRenderer>().sharedMaterials;
            return renderer;
        }

        // `least` is the share of the screen's height below which the object is culled.
        static void ShowLevels(GameObject owner, MeshFilter[] levels, float least)
        {
            var lods = new LOD[levels.Length];
            for (var index = 0; index < levels.Length; index++)
            {
                var child = Child(owner, $"LOD{index}");
                // Unity's glTF importer mirrors x, and the land has z mirrored instead.
                child.transform.localRotation = Quaternion.Euler(0f, 180f, 0f);
                lods[index] = new LOD(index + 1 == levels.Length ? least : Mathf.Pow(0.3f, index + 1), new[] { Show(child, levels[index]) });
            }
            Part<LODGroup>(owner).SetLODs(lods);
        }

        static void ImportMeshes(GameObject parent, string stem)
        {
            if (!record.files.Contains($"{stem}.glb"))
            {
                return;
            }
            foreach (var levels in ObjectsIn($"{stem}.glb"))
            {
                var owner = Child(parent, $"mesh {levels.Key}");
                // Culling would leave a hole in the land.
                ShowLevels(owner, levels.ToArray(), 0f);
                Part<MeshCollider>(Child(owner, "LOD0")).sharedMesh = levels.First().sharedMesh;
            }
        }

        // A line is not drawn. It holds the points and the mean width for the user's own scripts.
        static void ImportLines(GameObject parent, string kind, Line[] lines)
        {
            for (var index = 0; index < lines.Length; index++)
            {
                var points = lines[index].points;
                var line = Part<LineRenderer>(Child(parent, $"{kind} {index} {lines[index].entity}"));
                line.enabled = line.useWorldSpace = false;
                line.positionCount = points.Length;
                line.SetPositions(points.Select(point => VectorOf(point.position)).ToArray());
                line.widthMultiplier = points.Select(point => point.width).DefaultIfEmpty().Average();
            }
        }

        static void ImportSetting(GameObject parent)
        {
            foreach (var site in level.sites)
            {
                var marker = Child(parent, $"site {site.name}").transform;
                marker.localPosition = VectorOf(site.position);
                marker.localRotation = Quaternion.Euler(0f, site.turn, 0f);
            }
            var sun = Part<Light>(Child(parent, "sun"));
            sun.type = LightType.Directional;
            sun.shadows = LightShadows.Soft;
            sun.color = ColourOf(level.sun.colour);
            sun.intensity = level.sun.intensity;
            sun.transform.localRotation = Quaternion.LookRotation(-VectorOf(level.sun.toward));
            var camera = Part<Camera>(Child(parent, "camera"));
            camera.fieldOfView = level.camera.field_of_view;
            camera.transform.localPosition = VectorOf(level.camera.position);
            camera.transform.localRotation = Quaternion.LookRotation(VectorOf(level.camera.forward), VectorOf(level.camera.up));
            camera.farClipPlane = camera.transform.localPosition.magnitude + 2f * VectorOf(record.placement.north_west).magnitude;
            // The scene has one fog, which is left alone once it is on.
            if (level.haze > 0f && !RenderSettings.fog)
            {
                RenderSettings.fog = true;
                RenderSettings.fogMode = FogMode.Exponential;
                RenderSettings.fogDensity = HalfOpticalDepth / level.haze;
                RenderSettings.fogColor = level.fog.Select(fog => ColourOf(fog.colour)).DefaultIfEmpty(new Color(0.68f, 0.78f, 0.93f)).First();
            }
        }

        // A detail is one mesh with no children, and a tree needs a LOD Group to be turned and scaled.
        static GameObject Prefab(string name, string file, int mostLevels)
        {
            var levels = ObjectsIn(file).First().Take(mostLevels).ToArray();
            var made = new GameObject();
            if (mostLevels == 1)
            {
                Show(made, levels[0]);
            }
            else
            {
                ShowLevels(made, levels, 0.002f);
            }
            var prefab = PrefabUtility.SaveAsPrefabAsset(made, PathOf($"{name}.prefab"));
            UnityEngine.Object.DestroyImmediate(made);
            return prefab;
        }

        static GameObject Model(Scatter scatter)
        {
            var name = Path.GetFileNameWithoutExtension(scatter.mesh);
            var paths = AssetDatabase.FindAssets($"{name} t:Prefab").Select(guid => AssetDatabase.GUIDToAssetPath(guid));
            var path = paths.FirstOrDefault(own => Path.GetFileNameWithoutExtension(own).Equals(name, StringComparison.OrdinalIgnoreCase));
            var file = level.models.First(model => model.scatter == scatter.name).file;
            return path != null ? AssetDatabase.LoadAssetAtPath<GameObject>(path) : Prefab(Path.GetFileNameWithoutExtension(file), file, int.MaxValue);
        }

        static bool IsExported(GameObject model) => AssetDatabase.GetAssetPath(model).StartsWith(PathOf("model_"));

        // Trees of the user's own prototypes stay.
        static void ImportTrees(TerrainData data, Vector3 corner, Scatter[] scatters, GameObject[] models)
        {
            // An exported model is 1 high.
            var heights = models.Select(model => IsExported(model) ? 1f : model.GetComponentInChildren<MeshFilter>(true).sharedMesh.bounds.max.y).ToArray();
            var before = data.treePrototypes.Select(own => own.prefab).ToArray();
            var usersOwn = before.Where(own => own != null && !models.Contains(own) && !IsExported(own)).ToList();
            var usersTrees = data.treeInstances.Where(tree => usersOwn.Contains(before[tree.prototypeIndex])).ToArray();
            for (var index = 0; index < usersTrees.Length; index++)
            {
                usersTrees[index].prototypeIndex = models.Length + usersOwn.IndexOf(before[usersTrees[index].prototypeIndex]);
            }
            var size = data.size;
            var trees = scatters.SelectMany((scatter, index) => scatter.copies.Select(copy => new TreeInstance
            {
                prototypeIndex = index,
                position = new Vector3((copy.position[0] - corner.x) / size.x, 0f, (copy.position[2] - corner.z) / size.z),
                rotation = copy.turn * Mathf.Deg2Rad,
                heightScale = copy.height / heights[index],
                widthScale = copy.height / heights[index],
                color = Color.white,
                lightmapColor = Color.white,
            }));
            data.SetTreeInstances(new TreeInstance[0], false);
            data.treePrototypes = models.Concat(usersOwn).Select(model => new TreePrototype { prefab = model }).ToArray();
            data.SetTreeInstances(trees.Where(tree => IsWithin(tree.position.x) && IsWithin(tree.position.z)).Concat(usersTrees).ToArray(), true);
        }

        static bool IsWithin(float share) => share >= 0f && share < 1f;

        static void ImportWater(GameObject parent, Surface surface)
        {
            var numbers = surface.corners;
            var mesh = Asset($"{surface.name}.asset", () => new Mesh());
            mesh.Clear();
            mesh.indexFormat = IndexFormat.UInt32;
            mesh.vertices = Enumerable.Range(0, numbers.Length / 3).Select(at => new Vector3(numbers[3 * at], numbers[3 * at + 1], numbers[3 * at + 2])).ToArray();
            // Unity's front faces run clockwise.
            mesh.triangles = Enumerable.Range(0, numbers.Length / 12).SelectMany(quad => new[] { 0, 2, 1, 0, 3, 2 }.Select(corner => 4 * quad + corner)).ToArray();
            mesh.RecalculateNormals();
            Child(parent, surface.name, () =>
            {
                var made = GameObject.CreatePrimitive(PrimitiveType.Quad);
                var renderer = made.GetComponent<MeshRenderer>();
                UnityEngine.Object.DestroyImmediate(made.GetComponent<Collider>());
                made.GetComponent<MeshFilter>().sharedMesh = mesh;
                renderer.sharedMaterial = Asset("water.mat", () => new Material(renderer.sharedMaterial) { color = new Color(0.1f, 0.3f, 0.38f) });
                return made;
            });
        }
    }
}
#endif
