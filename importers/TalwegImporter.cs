// Imports a Talweg export into the open scene. Keep one copy in the project, as `Assets/Editor/TalwegImporter.cs`. Select an
// export's `import.json`, and choose Assets, Import Talweg Export; and again after each export.
//
// Each layer starts as one colour; give it textures, and they are kept. A scatter is drawn with the prefab whose name it
// gives, such as `spruce`, or else with a capsule. Solids need the package `com.unity.cloud.gltfast`.
#if UNITY_EDITOR
using System;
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

        const string MenuPath = "Assets/Import Talweg Export";

        // From the project's folder, which is the editor's working one.
        static string folder;

        [MenuItem(MenuPath, true)]
        public static bool CanImport() => Path.GetFileName(AssetDatabase.GetAssetPath(Selection.activeObject)) == "import.json";

        [MenuItem(MenuPath)]
        public static void Import()
        {
            folder = Path.GetDirectoryName(AssetDatabase.GetAssetPath(Selection.activeObject)).Replace('\\', '/');
            var name = $"Talweg {Path.GetFileName(folder)}";
            var record = Read<Record>("import.json");
            var scatters = (record.files.Contains("scatter.json") ? Read<Scatters>("scatter.json") : new Scatters()).scatters;
            var parent = GameObject.Find(name) ?? new GameObject(name);
            foreach (var tile in record.placement.tiles)
            {
                ImportTile(parent, record, tile, scatters);
                ImportSolids(parent, record, $"solids{tile.suffix}");
            }
            foreach (var surface in Read<Water>("water.json").surfaces)
            {
                ImportWater(parent, surface);
            }
            AssetDatabase.SaveAssets();
            UnityEditor.SceneManagement.EditorSceneManager.MarkSceneDirty(parent.scene);
        }

        static string PathOf(string file) => $"{folder}/{file}";

        static T Read<T>(string file) => JsonUtility.FromJson<T>(File.ReadAllText(PathOf(file)));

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

        static GameObject Child(GameObject parent, string name, Func<GameObject> make)
        {
            var found = parent.transform.Find(name);
            var child = found != null ? found.gameObject : make();
            child.name = name;
            child.transform.SetParent(parent.transform, false);
            return child;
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

        static void ImportTile(GameObject parent, Record record, Tile tile, Scatter[] scatters)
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
            ImportLayers(data, record, tile);
            ImportHoles(data, record, $"holes{tile.suffix}.png");

            var corner = new Vector3(
                placement.north_west[0] + tile.column * placement.spacing[0],
                placement.low,
                placement.north_west[2] - tile.row * placement.spacing[1] - data.size.z);
            ImportTrees(data, corner, scatters);
            var terrain = Child(parent, $"terrain{tile.suffix}", () => Terrain.CreateTerrainGameObject(data));
            terrain.transform.localPosition = corner;
            terrain.GetComponent<Terrain>().allowAutoConnect = true;
        }

        static void ImportLayers(TerrainData data, Record record, Tile tile)
        {
            var pages = new[] { $"splat{tile.suffix}.png", $"splat2{tile.suffix}.png" }.Where(record.files.Contains).Select(Pixels).ToArray();
            var albedo = Pixels($"albedo{tile.suffix}.png");
            var side = record.tile_size[0] - 1;
            data.alphamapResolution = side;
            var texels = data.alphamapResolution;
            var weights = new float[texels, texels, 4 * pages.Length];
            var layers = new TerrainLayer[4 * pages.Length];
            for (var layer = 0; layer < layers.Length; layer++)
            {
                var sum = Color.clear;
                for (var at = 0; at < texels * texels; at++)
                {
                    int row = at / texels * side / texels, column = at % texels * side / texels;
                    var weight = ((Color)pages[layer / 4][row * side + column])[layer % 4];
                    weights[at / texels, at % texels, layer] = weight;
                    sum += (Color)albedo[row * (side + 1) + column] * weight;
                }
                var colour = sum.a > 0f ? sum / sum.a : Color.grey;
                var name = $"{layer + 1} {record.placement.layers[layer]}";
                layers[layer] = Asset($"{name}.terrainlayer", () => new TerrainLayer { diffuseTexture = Asset($"{name}.asset", () => Plain(colour)) });
            }
            data.terrainLayers = layers;
            data.SetAlphamaps(0, 0, weights);
        }

        static void ImportHoles(TerrainData data, Record record, string file)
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

        static void ImportSolids(GameObject parent, Record record, string name)
        {
            var old = parent.transform.Find(name);
            if (old != null)
            {
                UnityEngine.Object.DestroyImmediate(old.gameObject);
            }
            if (!record.files.Contains($"{name}.glb"))
            {
                return;
            }
            var model = AssetDatabase.LoadAssetAtPath<GameObject>(PathOf($"{name}.glb"));
            if (model == null)
            {
                Debug.LogError($"Talweg: install the package com.unity.cloud.gltfast to read {name}.glb, and import again");
                return;
            }
            var solids = Child(parent, name, () => UnityEngine.Object.Instantiate(model));
            // Unity's glTF importer mirrors x, and the land has z mirrored instead.
            solids.transform.localRotation = Quaternion.Euler(0f, 180f, 0f);
            var renderers = solids.GetComponentsInChildren<MeshRenderer>().Where(own => own.name.Contains("_LOD")).OrderBy(own => own.name);
            foreach (var levels in renderers.GroupBy(own => own.name.Substring(0, own.name.LastIndexOf("_LOD"))))
            {
                var finest = levels.First().gameObject;
                finest.AddComponent<MeshCollider>();
                // The last level is never culled, as that would leave a hole in the land.
                var last = levels.Last();
                var lods = levels.Select((own, level) => new LOD(own == last ? 0f : Mathf.Pow(0.5f, level + 1), new Renderer[] { own }));
                finest.AddComponent<LODGroup>().SetLODs(lods.ToArray());
            }
        }

        static Texture2D Plain(Color colour)
        {
            // A terrain takes alpha for smoothness, and this has none.
            var texture = new Texture2D(1, 1, TextureFormat.RGB24, false);
            texture.SetPixel(0, 0, colour);
            texture.Apply();
            return texture;
        }

        static GameObject Model(string mesh)
        {
            var name = Path.GetFileNameWithoutExtension(mesh);
            var paths = AssetDatabase.FindAssets($"{name} t:Prefab").Select(guid => AssetDatabase.GUIDToAssetPath(guid));
            var path = paths.FirstOrDefault(own => Path.GetFileNameWithoutExtension(own).Equals(name, StringComparison.OrdinalIgnoreCase));
            if (path != null)
            {
                return AssetDatabase.LoadAssetAtPath<GameObject>(path);
            }
            var capsule = GameObject.CreatePrimitive(PrimitiveType.Capsule);
            // A terrain turns and scales only those trees that have levels of detail.
            capsule.AddComponent<LODGroup>().SetLODs(new[] { new LOD(0.002f, capsule.GetComponents<Renderer>()) });
            var prefab = PrefabUtility.SaveAsPrefabAsset(capsule, PathOf($"{name}.prefab"));
            UnityEngine.Object.DestroyImmediate(capsule);
            return prefab;
        }

        static void ImportTrees(TerrainData data, Vector3 corner, Scatter[] scatters)
        {
            var models = scatters.Select(scatter => Model(scatter.mesh)).ToArray();
            var heights = models.Select(model => model.GetComponentInChildren<MeshFilter>(true).sharedMesh.bounds.max.y).ToArray();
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
            data.treePrototypes = models.Select(model => new TreePrototype { prefab = model }).ToArray();
            data.SetTreeInstances(trees.Where(tree => IsWithin(tree.position.x) && IsWithin(tree.position.z)).ToArray(), true);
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
