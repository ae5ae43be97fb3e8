// Talweg's C interface; see docs/c.md. Written by `cargo xtask generate`.

#ifndef TALWEG_H
#define TALWEG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    TALWEG_STATUS_OK = 0,
    // `talweg_error` says why.
    TALWEG_STATUS_FAILED = 1,
    // The request's `should_stop` has returned true.
    TALWEG_STATUS_STOPPED = 2,
} TalwegStatus;

// An open scene. Any thread may use it, and its calls run one at a time.
typedef struct TalwegScene TalwegScene;

// One file of a scene's folder.
typedef struct {
    // Its path within the folder, such as "scene.ron" or "lib/rock.wgsl".
    const char *name;
    const void *bytes;
    size_t size;
} TalwegFile;

// The land that a call is to build.
typedef struct {
    // The middle of a square window, in metres. x runs east, and z south.
    double x;
    double z;
    // The window's side in metres, or 0 for the whole terrain.
    double side;
    // Samples along each side, from 2 to 16385.
    uint32_t resolution;
    // May be null. The calling thread calls it about every 10 ms, with `context`.
    bool (*should_stop)(void *context);
    void *context;
} TalwegRequest;

// One copy of a mesh. x runs east, y up and z south.
typedef struct {
    // Its foot, in metres from the terrain's middle.
    float position[3];
    // The unit vector along which it stands.
    float up[3];
    // In metres.
    float height;
    // In degrees, anticlockwise from above.
    float turn;
} TalwegCopy;

// The copies of one mesh, as `scatter.json` lists them.
typedef struct {
    const char *name;
    const char *mesh;
    const TalwegCopy *copies;
    size_t count;
} TalwegScatter;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Opens a scene from copies of `files`, of which one is "scene.ron". It reads nothing from the disk.
//
// Building keeps within `memory_cap` bytes, and uses `thread_count` threads. 0 means no cap, or a thread for each core.
// On failure, `*scene` is null.
TalwegStatus talweg_open(const TalwegFile *files,
                         size_t file_count,
                         size_t memory_cap,
                         uint32_t thread_count,
                         TalwegScene **scene);

// Changes a setting, as `--set path=value` does: for example "ground.seed" and "7".
TalwegStatus talweg_set(const TalwegScene *scene, const char *path, const char *value);

// Builds the field `name`, such as "height" or "flow", into `values`, north row first.
//
// `value_count` must be the square of the request's resolution. On failure, `values` is left as it was.
TalwegStatus talweg_field(const TalwegScene *scene,
                          const TalwegRequest *request,
                          const char *name,
                          float *values,
                          size_t value_count);

// Places the scene's scatters, plants and models, and calls `visit` on the calling thread for each of their meshes.
//
// `visit` is given the request's `context`, and a scatter that lasts until it returns.
TalwegStatus talweg_scatter(const TalwegScene *scene,
                            const TalwegRequest *request,
                            void (*visit)(void *context, const TalwegScatter *scatter));

// Frees a scene, once no call on it is under way. It may be null.
void talweg_close(TalwegScene *scene);

// Why this thread's last call failed, with the file and line at fault. The text lasts until this thread's next call.
const char *talweg_error(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TALWEG_H */
