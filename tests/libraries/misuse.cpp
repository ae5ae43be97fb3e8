// Calls the C interface wrongly, from C++.

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include "talweg.h"

static void expect(bool is_so, const char *what) {
    if (!is_so) {
        std::fprintf(stderr, "expected %s; the last error is: %s\n", what, talweg_error());
        std::exit(EXIT_FAILURE);
    }
}

static void refused(TalwegStatus status, const char *words) {
    expect(status == TALWEG_STATUS_FAILED && std::strstr(talweg_error(), words), words);
}

static TalwegStatus open_scene(const std::string &entities, const std::string &height, size_t cap, TalwegScene **scene) {
    std::string text = R"((version: 3, entities: [(name: "terrain", terrain: (size: 1000, resolution: 33)),
        (name: "ground", layer: (), shader: "Lib/ground.wgsl"),)" + entities + "])";
    std::string shader = "\xEF\xBB\xBF" "fn elevation(p: Point) -> f32 {\r\n    return " + height + ";\r\n}";
    TalwegFile files[] = {{"scene.ron", text.data(), text.size()}, {"lib\\ground.wgsl", shader.data(), shader.size()}};
    return talweg_open(files, 2, cap, 2, scene);
}

int main() {
    TalwegScene *scene;
    TalwegRequest request = {0, 0, 0, 33, nullptr, nullptr};
    std::vector<float> values(33 * 33, -1);
    auto field = [&](const char *name) { return talweg_field(scene, &request, name, values.data(), values.size()); };

    refused(talweg_open(nullptr, 1, 0, 0, &scene), "`files` is null");
    refused(talweg_open(nullptr, 0, 0, 0, nullptr), "`scene` is null");
    refused(talweg_open(nullptr, 0, 0, 0, &scene), "scene.ron");
    refused(open_scene("(name: 5)", "0.0", 0, &scene), "scene.ron:2:");
    refused(field("height"), "`scene` is null");
    talweg_close(scene);

    expect(open_scene("", "hight", 0, &scene) == TALWEG_STATUS_OK, "shaders to be read only when they are needed");
    refused(field("height"), "ground.wgsl:2:12");
    talweg_close(scene);

    // The file is there, but not among those that were given.
    open_scene(R"((name: "base", heightmap: (file: "program")))", "0.0", 0, &scene);
    refused(field("height"), "does not exist");
    talweg_close(scene);

    open_scene("", "0.0", 1 << 20, &scene);
    refused(field("height"), "allows 1 MiB");
    talweg_close(scene);

    open_scene(R"((name: "storm", droplets: (droplets: 100000000)))", "0.3 * p.pos.x", 0, &scene);
    refused(field(nullptr), "`name` is null");
    refused(field("\xFF"), "not UTF-8");
    refused(field("hieght"), "did you mean `height`");
    refused(talweg_field(scene, &request, "height", values.data(), 5), "1089 samples");
    refused(talweg_field(scene, nullptr, "height", values.data(), 5), "`request` is null");
    refused(talweg_scatter(scene, &request, nullptr), "`visit` is null");
    refused(talweg_set(scene, "terrain.size", "-5"), "outside the range");

    int polls = 0;
    request.context = &polls;
    request.should_stop = [](void *polls) { return ++*static_cast<int *>(polls) > 20; };
    expect(field("height") == TALWEG_STATUS_STOPPED && values[0] == -1, "the build to stop, and write nothing");
    request.should_stop = nullptr;
    expect(talweg_set(scene, "storm.enabled", "false") == TALWEG_STATUS_OK, "a setting to be taken");

    std::vector<std::thread> threads;
    for (int index = 0; index < 4; index++) {
        threads.emplace_back([scene, index] {
            TalwegRequest own = {100.0 * index, 0, 100, 3, nullptr, nullptr};
            float heights[9];
            expect(talweg_field(scene, &own, "height", heights, 9) == TALWEG_STATUS_OK, "any thread to build");
            expect(std::abs(heights[4] - 30.0f * index) < 0.01f, "each thread to get its own window");
        });
    }
    for (auto &thread : threads) {
        thread.join();
    }
    talweg_close(scene);
    std::puts("all as expected");
}
