// Declarations of the parts of Unity that `TalwegImporter.cs` uses, so that a compiler can check its types.
#pragma warning disable 626, 649, 660, 661, 824
using System;
using System.Collections;

namespace UnityEngine
{
    public class Object
    {
        public string name;
        public static extern void DestroyImmediate(Object target);
    }

    public struct Vector2 { public extern Vector2(float x, float y); }

    public struct Vector3
    {
        public float x, y, z;
        public extern Vector3(float x, float y, float z);
        public extern float magnitude { get; }
        public static extern Vector3 operator -(Vector3 vector);
    }

    public struct Quaternion
    {
        public static extern Quaternion Euler(float x, float y, float z);
        public static extern Quaternion LookRotation(Vector3 forward);
        public static extern Quaternion LookRotation(Vector3 forward, Vector3 upwards);
    }

    public struct Color
    {
        public extern Color(float r, float g, float b);
        public static extern Color white { get; }
        public extern Color gamma { get; }
        public extern float this[int channel] { get; }
    }

    public struct Color32
    {
        public byte r, g, b, a;
        public extern Color32(byte r, byte g, byte b, byte a);
        public static extern implicit operator Color(Color32 colour);
        public static extern implicit operator Color32(Color colour);
    }

    public struct Bounds { public extern Vector3 max { get; } }
    public struct LOD { public extern LOD(float screenRelativeTransitionHeight, Renderer[] renderers); }

    public struct TreeInstance
    {
        public Vector3 position;
        public float widthScale, heightScale, rotation;
        public Color32 color, lightmapColor;
        public int prototypeIndex;
    }

    public enum DetailRenderMode { VertexLit }
    public enum DetailScatterMode { CoverageMode }
    public enum FogMode { Exponential }
    public enum LightShadows { Soft }
    public enum LightType { Directional }
    public enum PrimitiveType { Quad }

    public static class Debug { public static extern void LogError(object message); }
    public static class JsonUtility { public static extern T FromJson<T>(string json); }
    public static class ImageConversion { public static extern bool LoadImage(this Texture2D texture, byte[] data); }

    public static class Mathf
    {
        public const float Deg2Rad = 0.0174532924f;
        public static extern float Pow(float number, float power);
    }

    public static class RenderSettings
    {
        public static bool fog;
        public static FogMode fogMode;
        public static float fogDensity;
        public static Color fogColor;
    }

    public sealed class GameObject : Object
    {
        public extern GameObject();
        public extern GameObject(string name);
        public extern Transform transform { get; }
        public extern SceneManagement.Scene scene { get; }
        public static extern GameObject Find(string name);
        public static extern GameObject CreatePrimitive(PrimitiveType type);
        public extern T AddComponent<T>() where T : Component;
        public extern T GetComponent<T>();
        public extern bool TryGetComponent<T>(out T component);
        public extern T GetComponentInChildren<T>(bool includeInactive);
        public extern T[] GetComponentsInChildren<T>(bool includeInactive);
    }

    public class Component : Object
    {
        public extern GameObject gameObject { get; }
        public extern Transform transform { get; }
        public extern T GetComponent<T>();
    }

    public class Transform : Component, IEnumerable
    {
        public extern Vector3 localPosition { get; set; }
        public extern Quaternion localRotation { get; set; }
        public extern void SetParent(Transform parent, bool worldPositionStays);
        public extern IEnumerator GetEnumerator();
    }

    public class Renderer : Component
    {
        public bool enabled;
        public Material sharedMaterial;
        public Material[] sharedMaterials;
    }

    public class MeshRenderer : Renderer { }
    public class Collider : Component { }
    public class MeshCollider : Collider { public Mesh sharedMesh; }
    public class MeshFilter : Component { public Mesh sharedMesh; }
    public class LODGroup : Component { public extern void SetLODs(LOD[] lods); }
    public class Camera : Component { public float fieldOfView, farClipPlane; }

    public class LineRenderer : Renderer
    {
        public bool useWorldSpace;
        public int positionCount;
        public float widthMultiplier;
        public extern void SetPositions(Vector3[] positions);
    }

    public class Light : Component
    {
        public LightType type;
        public LightShadows shadows;
        public Color color;
        public float intensity;
    }

    public class Material : Object
    {
        public Color color;
        public extern Material(Material source);
    }

    public class Mesh : Object
    {
        public Rendering.IndexFormat indexFormat;
        public Vector3[] vertices;
        public int[] triangles;
        public Bounds bounds;
        public extern void Clear();
        public extern void RecalculateNormals();
    }

    public class Texture2D : Object
    {
        public extern Texture2D(int width, int height);
        public extern Color32[] GetPixels32();
        public extern void SetPixels32(Color32[] colors);
        public extern void Apply();
    }

    public class Terrain : Component
    {
        public bool allowAutoConnect;
        public float detailObjectDistance;
        public static extern GameObject CreateTerrainGameObject(TerrainData assignTerrain);
    }

    public class TerrainLayer : Object
    {
        public Texture2D diffuseTexture, normalMapTexture;
        public Vector2 tileSize;
    }

    public class TreePrototype { public GameObject prefab; }

    public class DetailPrototype
    {
        public GameObject prototype;
        public bool usePrototypeMesh, useInstancing;
        public DetailRenderMode renderMode;
        public float minWidth, maxWidth, minHeight, maxHeight;
    }

    public class TerrainData : Object
    {
        public int heightmapResolution, alphamapResolution;
        public Vector3 size;
        public TerrainLayer[] terrainLayers;
        public TreePrototype[] treePrototypes;
        public TreeInstance[] treeInstances;
        public DetailPrototype[] detailPrototypes;
        public extern int holesResolution { get; }
        public extern int detailResolution { get; }
        public extern int maxDetailScatterPerRes { get; }
        public extern void SetHeights(int xBase, int yBase, float[,] heights);
        public extern void SetAlphamaps(int x, int y, float[,,] map);
        public extern void SetHoles(int xBase, int yBase, bool[,] holes);
        public extern void SetTreeInstances(TreeInstance[] instances, bool snapToHeightmap);
        public extern void SetDetailScatterMode(DetailScatterMode scatterMode);
        public extern void SetDetailResolution(int detailResolution, int resolutionPerPatch);
        public extern void SetDetailLayer(int xBase, int yBase, int layer, int[,] details);
    }

    namespace Rendering { public enum IndexFormat { UInt32 } }
    namespace SceneManagement { public struct Scene { } }
}

namespace UnityEditor
{
    using Object = UnityEngine.Object;

    public sealed class MenuItem : Attribute
    {
        public extern MenuItem(string itemName);
        public extern MenuItem(string itemName, bool isValidateFunction);
    }

    public enum TextureImporterType { NormalMap }
    public static class Selection { public static Object activeObject; }
    public static class EditorUtility { public static extern void SetDirty(Object target); }
    public static class PrefabUtility { public static extern UnityEngine.GameObject SaveAsPrefabAsset(UnityEngine.GameObject instanceRoot, string assetPath); }

    public static class AssetDatabase
    {
        public static extern string GetAssetPath(Object assetObject);
        public static extern T LoadAssetAtPath<T>(string assetPath) where T : Object;
        public static extern void CreateAsset(Object asset, string path);
        public static extern string[] FindAssets(string filter);
        public static extern string GUIDToAssetPath(string guid);
        public static extern void SaveAssets();
    }

    public class AssetImporter : Object
    {
        public static extern AssetImporter GetAtPath(string path);
        public extern void SaveAndReimport();
    }

    public class TextureImporter : AssetImporter { public TextureImporterType textureType; }

    namespace SceneManagement
    {
        public static class EditorSceneManager { public static extern bool MarkSceneDirty(UnityEngine.SceneManagement.Scene scene); }
    }
}
