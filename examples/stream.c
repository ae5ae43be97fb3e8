// Streams a world around a player who walks east. A thread of its own builds the nearest missing chunk, and gives that up
// if the player has left it behind.
//
// Usage: stream OUTPUT CHUNKS MEGABYTES FILE...
//
// It walks until CHUNKS chunks have been built, within MEGABYTES of memory. The FILEs are those of the template `continent`.
// A game would upload each chunk; this writes its heights and rivers into the folder OUTPUT, unless that is "-".

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

#include "talweg.h"

enum {
    SAMPLES = 257,
    // The chunks that are loaded lie this far to each side of the player's.
    REACH = 1,
    RING = 2 * REACH + 1,
    // The player turns to the next row of the world after this many chunks.
    ROW_CHUNKS = 100,
};

// A whole number of chunks spans the terrain's 500 km, so that neighbours share their border's samples.
static const double CHUNK_METERS = 500000.0 / 256;

typedef struct {
    int column, row;
} Place;

typedef struct {
    Place place;
    bool is_loaded;
    float heights[SAMPLES * SAMPLES];
    float flow[SAMPLES * SAMPLES];
    size_t tree_count;
} Chunk;

static TalwegScene *scene;
static const char *output;
static Chunk chunks[RING][RING];
static atomic_int steps_walked, chunks_built, loaded_at_step = -1;
static atomic_bool is_over;

static Place player_at(int step) {
    int lap = step / ROW_CHUNKS, along = step % ROW_CHUNKS;
    return (Place){(lap % 2 ? ROW_CHUNKS - 1 - along : along) - 20, lap * RING};
}

static int distance(Place from, Place to) {
    return (int)fmax(abs(to.column - from.column), abs(to.row - from.row));
}

// A new chunk takes the slot of one that has fallen out of reach.
static Chunk *slot_for(Place place) {
    return &chunks[(place.row % RING + RING) % RING][(place.column % RING + RING) % RING];
}

static bool is_unwanted(void *chunk) {
    return is_over || distance(player_at(steps_walked), ((Chunk *)chunk)->place) > REACH;
}

static void count_trees(void *chunk, const TalwegScatter *scatter) {
    if (strncmp(scatter->name, "trees", strlen("trees")) == 0) {
        ((Chunk *)chunk)->tree_count += scatter->count;
    }
}

static void fail(const char *cause) {
    fprintf(stderr, "%s\n", cause);
    exit(EXIT_FAILURE);
}

static void write_map(const char *name, Place place, const float *values) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s_%d_%d.r32", output, name, place.column, place.row);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(values, sizeof(float[SAMPLES * SAMPLES]), 1, file) != 1 || fclose(file) != 0) {
        fail("cannot write into the output folder");
    }
}

static void load(Place place) {
    Chunk *chunk = slot_for(place);
    chunk->place = place;
    chunk->tree_count = 0;
    TalwegRequest request = {
        .x = (place.column + 0.5) * CHUNK_METERS,
        .z = (place.row + 0.5) * CHUNK_METERS,
        .side = CHUNK_METERS,
        .resolution = SAMPLES,
        .should_stop = is_unwanted,
        .context = chunk,
    };
    TalwegStatus status = talweg_field(scene, &request, "height", chunk->heights, SAMPLES * SAMPLES);
    status = status ? status : talweg_field(scene, &request, "flow", chunk->flow, SAMPLES * SAMPLES);
    status = status ? status : talweg_scatter(scene, &request, count_trees);
    if (status == TALWEG_STATUS_FAILED) {
        fail(talweg_error());
    }
    chunk->is_loaded = status == TALWEG_STATUS_OK;
    if (chunk->is_loaded && strcmp(output, "-") != 0) {
        write_map("height", place, chunk->heights);
        write_map("flow", place, chunk->flow);
        printf("chunk %d %d has %zu trees\n", place.column, place.row, chunk->tree_count);
    }
    chunks_built += chunk->is_loaded;
}

static bool find_nearest_missing(Place player, Place *nearest) {
    int least = REACH + 1;
    for (int index = 0; index < RING * RING; index++) {
        Place place = {player.column + index % RING - REACH, player.row + index / RING - REACH};
        const Chunk *chunk = slot_for(place);
        if (!(chunk->is_loaded && distance(chunk->place, place) == 0) && distance(player, place) < least) {
            least = distance(player, place);
            *nearest = place;
        }
    }
    return least <= REACH;
}

static void wait_a_frame(void) {
    thrd_sleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
}

static int stream(void *chunk_count) {
    while (chunks_built < *(int *)chunk_count) {
        int step = steps_walked;
        Place place = {0, 0};
        if (find_nearest_missing(player_at(step), &place)) {
            load(place);
        } else {
            loaded_at_step = step;
            wait_a_frame();
        }
    }
    is_over = true;
    return 0;
}

static TalwegFile read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *bytes = size >= 0 ? malloc((size_t)size + 1) : NULL;
    if (!bytes || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, 1, (size_t)size, file) != (size_t)size) {
        fail("cannot read the scene's files");
    }
    fclose(file);
    const char *slash = strrchr(path, '/');
    return (TalwegFile){slash ? slash + 1 : path, bytes, (size_t)size};
}

int main(int count, char **arguments) {
    enum { FIRST_FILE = 4, MOST_FILES = 64 };
    int file_count = count - FIRST_FILE;
    if (file_count < 1 || file_count > MOST_FILES) {
        fail("usage: stream OUTPUT CHUNKS MEGABYTES FILE...");
    }
    output = arguments[1];
    int chunk_count = atoi(arguments[2]);
    TalwegFile files[MOST_FILES];
    for (int index = 0; index < file_count; index++) {
        files[index] = read_file(arguments[FIRST_FILE + index]);
    }
    if (talweg_open(files, (size_t)file_count, (size_t)atoi(arguments[3]) << 20, 0, &scene) != TALWEG_STATUS_OK) {
        fail(talweg_error());
    }
    for (int index = 0; index < file_count; index++) {
        free((void *)files[index].bytes);
    }

    thrd_t loader;
    if (thrd_create(&loader, stream, &chunk_count) != thrd_success) {
        fail("cannot start a thread");
    }
    // The game's own loop never waits for Talweg. This player is patient, and walks on once the land around is there.
    while (!is_over) {
        steps_walked += loaded_at_step == steps_walked;
        wait_a_frame();
    }
    thrd_join(loader, NULL);
    talweg_close(scene);
    return EXIT_SUCCESS;
}
