// The kernel that lists, for each tile, what the sphere cache is to hold.
//
// A warp's lanes walk the tree together with the tile's beam, and gather every sphere that its camera rays
// could hit. In a dense scene the beam meets far more than a list holds, nearly all of them hidden. A few
// rays then scout how deep the tile can see, and only the spheres before that depth are gathered.
//
// The rays that leave the tile's hits start close together. Their shadow rays also go toward the same sun, so
// a second walk gathers what lies in a beam from those hits toward the key light. Their bounces go mostly up
// from the surface, so a third takes the widest cone around the normal that holds only a few spheres.
//
// This is a kernel of its own for two reasons. The trace kernel must fit a cache of 32 KB for instructions,
// and the same lists serve many launches.
#include "backend/slabs.h"
#include "kernel/guide.h"
#include "launch.cuh"
#include "sphere_cache.cuh"
#include "tiles.cuh"
#include "variants.cuh"

constexpr uint32_t WARPS = 4;          // to a block
constexpr uint32_t MOST_BLOCKS = 4096; // which keeps a launch short
constexpr uint32_t FRONTIER_SIZE = 64;
constexpr uint32_t FEWEST_SCOUTS = 20;      // that hit, for a bound to be worth it
constexpr uint32_t FEWEST_DENSE = 6;        // spheres before the bound
constexpr float WHOLE_REACH = 2 * FAR_AWAY; // which even a miss lies within
constexpr float WIDEST_SUN = 0.1f; // the opening of one whose beam is still narrow enough to be of use

// A warp lists a square of tiles, and learns from each for the next. The squares have this many tiles each
// way, or fewer where a small picture would otherwise occupy too few warps.
constexpr uint32_t WIDEST_SQUARE = 4;
constexpr uint32_t FEWEST_SQUARES = 1024;

// The cones for bounces, as the tangents of their half angles. They hold 94%, 75% and 50% of a matte
// surface's.
constexpr int CONES = 3;
static __device__ const float CONE_SPREADS[CONES] = {4.0f, 1.73f, 1.0f};
constexpr uint32_t MOST_IN_CONE = 10; // spheres, past which a walk of the tree is quicker

// Cones are tried only for a tile that sees few spheres, and whose middle normal is this long when squared.
// They are nearly always too full where the tree is large.
constexpr uint32_t MOST_UNDER_CONE = 3;
constexpr float LEAST_FLATNESS = 0.9f;

// A warp's shared memory.
struct Workshop {
    TileList list;
    SphereCache cache;
    int32_t frontier[FRONTIER_SIZE]; // nodes that the beam enters and the warp has yet to open
};

// ---- Walking the tree with a beam ----

KERNEL bool lies_before(const Camera &camera, const Beam &beam, Vec3 center, float half_depth, float reach) {
    return dot(sub(center, beam.axis.origin), camera.frame.z) - half_depth <= reach;
}

KERNEL bool beam_enters(const Camera &camera, const Beam &beam, const Slabs &slabs, GpuBox box, float reach) {
    float half_depth = dot(box.half, absolute(camera.frame.z));
    if (box.half.z < 0.0f || !lies_before(camera, beam, box.center, half_depth, reach)) {
        return false;
    }
    box.half = add(box.half, splat(beam_radius_beside(&camera, &beam, box.center, half_depth)));
    Vec3 middle = vec3(mad(box.center.x, slabs.inverse.x, slabs.offset.x),
                       mad(box.center.y, slabs.inverse.y, slabs.offset.y),
                       mad(box.center.z, slabs.inverse.z, slabs.offset.z));
    Vec3 half = mul(box.half, absolute(slabs.inverse));
    return greater(largest(sub(middle, half)), 0.0f) <=
           -(1.0f + FAR_SLACK) * largest(negate(add(middle, half)));
}

struct Search {
    const Tree &tree;
    const Camera &camera;
    Beam beam;
    float reach;
    uint32_t *items;
    uint32_t capacity;
    uint32_t end_slot; // what lies from this slot on cannot be listed
};

// Lanes that have a leaf add those of its spheres that the beam meets. The count goes on past the capacity.
KERNEL void gather_leaves(const Search &search, uint32_t &count, bool has_leaf, uint32_t item) {
    for (; lanes_where(has_leaf); item++) {
        bool met = has_leaf;
        has_leaf = has_leaf && !(item & BOXED_ITEM);
        if (has_leaf) {
            Sphere sphere = sphere_load(search.tree, item);
            has_leaf = !ends_leaf(sphere);
            sphere.radius = fabsf(sphere.radius);
            met = beam_meets_sphere(&search.camera, &search.beam, sphere) &&
                  lies_before(search.camera, search.beam, sphere.center, sphere.radius, search.reach);
        }
        uint32_t adding = lanes_where(met);
        uint32_t place = count + rank_among(adding);
        if (met && place < search.capacity) {
            search.items[place] = item;
        }
        count += __popc(adding);
    }
}

// Each step opens up to four nodes, a lane to a child. Returns the number of items, or NOT_CACHED if there
// are too many or the beam meets what cannot be listed.
KERNEL uint32_t gather_in_beam(const Search &search, int32_t *frontier) {
    const Tree &tree = search.tree;
    Slabs slabs = slabs_of(search.beam.axis);
    uint32_t lane = lane_index();
    uint32_t count = 0;
    __syncwarp();
    if (lane == 0) {
        frontier[0] = ROOT_LINK;
    }
    bool has_giant = lane == WARP - 1 && tree.giant != NO_HIT; // the lane is idle while the root is opened
    for (uint32_t waiting = 1; waiting > 0; has_giant = false) {
        uint32_t opened = min(waiting, WARP / CHILDREN);
        waiting -= opened;
        bool entered = has_giant;
        int32_t link = ~(int32_t)tree.giant;
        uint32_t node = 0;
        __syncwarp();
        if (lane / CHILDREN < opened) {
            node = (uint32_t)frontier[waiting + lane / CHILDREN] / LINKS_A_NODE;
            link = __ldg(&tree.nodes[node].links[lane % CHILDREN]);
            entered = beam_enters(search.camera, search.beam, slabs,
                                  child_box(tree.nodes + node, lane % CHILDREN), search.reach);
        }
        __syncwarp();
        uint32_t inner = lanes_where(entered && link >= 0), slot = ~link;
        gather_leaves(search, count, entered && link < 0,
                      slot < tree.first_solid ? slot : BOXED_ITEM + node * CHILDREN + lane % CHILDREN);
        if (count > search.capacity || waiting + __popc(inner) > FRONTIER_SIZE ||
            lanes_where(entered && link < 0 && slot >= search.end_slot)) {
            return NOT_CACHED;
        }
        if (entered && link >= 0) {
            frontier[waiting + rank_among(inner)] = link;
        }
        waiting += __popc(inner);
    }
    __syncwarp(); // listed before any lane reads
    return count;
}

// ---- For camera rays ----

struct Tile {
    uint32_t x, y, columns, rows;
};

// This lane's, of rays that are spread evenly over all that a tile's samples can see.
KERNEL Ray scout_ray(const Camera &camera, Tile tile) {
    float margin = filter_reach(camera.filter) - 0.5f;
    float across = ((float)(lane_index() % 8) + 0.5f) / 8;
    float down = ((float)(lane_index() * 13 % WARP) + 0.5f) / WARP;
    return guide_ray(&camera, mad(across, (float)tile.columns + 2 * margin, (float)tile.x - margin),
                     mad(down, (float)tile.rows + 2 * margin, (float)tile.y - margin));
}

// What rays spread evenly over a tile see of it.
struct Scouting {
    uint32_t hits;
    float deepest, mean; // of those that hit, and a sphere's radius or a tile's width deeper
};

KERNEL Scouting scout(uint32_t features, const World &world, const Tree &tree, Tile tile) {
    Ray ray = scout_ray(world.camera, tile);
    Nearest nearest = tree_nearest({features, world, tree, ray, true});
    bool hits = nearest.found.key != NO_HIT;
    float depth = hits ? nearest.distance * dot(ray.direction, world.camera.frame.z) : 0.0f;
    if (is_sphere_key(features, nearest.found.key)) {
        depth += fabsf(sphere_load(tree, nearest.found.key).radius);
    } else if (hits) {
        depth += (float)tile.columns * world.camera.pixel_size * (world.camera.orthographic ? 1.0f : depth);
    }
    Scouting scouting = {(uint32_t)__popc(lanes_where(hits)), warp_max(depth), 0.0f};
    scouting.mean = scouting.deepest * 0x1p-24f *
                    (float)warp_sum((uint32_t)(depth / scouting.deepest * 0x1p24f)) / (float)scouting.hits;
    return scouting;
}

// Tries the whole beam, then as deep as any scout saw, then as deep as they saw on average. The tile after a
// dense one skips the first.
KERNEL uint32_t list_seen(uint32_t features, const TraceWork &work, Workshop &shop, Tile tile,
                          bool &is_dense) {
    const Camera &camera = work.world.camera;
    Search search = {work.tree,
                     camera,
                     camera_beam(&camera, tile.x, tile.y, tile.columns, tile.rows),
                     WHOLE_REACH,
                     shop.list.items,
                     LIST_ITEMS,
                     work.tree.first_instance};
    Scouting scouting = {};
    uint32_t count = NOT_CACHED;
    bool was_dense = is_dense;
    is_dense = false;
    ROLLED for (int attempt = was_dense; attempt < 3 && count == NOT_CACHED; attempt++) {
        if (attempt == 1) {
            scouting = scout(features, work.world, work.tree, tile);
        }
        bool is_bounded = scouting.hits >= FEWEST_SCOUTS;
        if (attempt > was_dense && !is_bounded) {
            break;
        }
        search.reach = !is_bounded ? WHOLE_REACH : attempt == 1 ? scouting.deepest : scouting.mean;
        count = gather_in_beam(search, shop.frontier);
        is_dense = is_bounded && count >= FEWEST_DENSE;
    }
    if (lane_index() == 0) {
        // Less what rounding could have lost.
        shop.list.reach =
            search.reach - 0x1p-18f * (search.reach + largest(absolute(search.beam.axis.origin)));
    }
    return count;
}

// ---- For the rays that leave their hits ----

// Where this lane's scout hits.
struct Landing {
    uint32_t lanes; // those whose scouts hit
    Vec3 point;
    Vec3 normal; // 0 unless the hit is on a sphere
    float pixel; // the width of one there
};

KERNEL Landing land_scouts(uint32_t features, const TraceWork &work, Workshop &shop, Tile tile,
                           uint32_t seen) {
    const Camera &camera = work.world.camera;
    for (uint32_t i = lane_index(); i < seen; i += WARP) {
        shop.cache.list.items[i] = shop.list.items[i];
    }
    cache_load_spheres(features, shop.cache, work.tree, camera, seen);
    Query query = {features, work.world, work.tree, scout_ray(camera, tile), true};
    Nearest nearest = cache_nearest(shop.cache, 0, seen, query, FAR_AWAY);
    bool hits = nearest.found.key != NO_HIT;
    Landing landing = {
        lanes_where(hits), along(query.ray.origin, query.ray.direction, nearest.distance), splat(0.0f),
        camera.pixel_size * (camera.orthographic ? 1.0f : warp_max(hits ? nearest.distance : 0.0f))};
    if (is_sphere_key(features, nearest.found.key)) {
        Sphere sphere = sphere_load(work.tree, nearest.found.key);
        landing.normal = scale(sub(landing.point, sphere.center), 1.0f / fabsf(sphere.radius));
    }
    return landing;
}

// The middle of the range that the lanes' values span.
KERNEL float warp_middle(float value) {
    return 0.5f * (warp_max(value) - warp_max(-value));
}

// The beam that holds the scouts' hits, and what lies a little around them.
KERNEL Beam beam_over(const Landing &landing, Vec3 direction, float spread) {
    uint32_t lanes = landing.lanes;
    Vec3 point = landing.point;
    Vec3 first =
        vec3(from_first_of(lanes, point.x), from_first_of(lanes, point.y), from_first_of(lanes, point.z));
    Frame frame = frame_around(direction);
    Vec3 place = to_frame(frame, lanes >> lane_index() & 1 ? sub(point, first) : splat(0.0f));
    Vec3 middle = vec3(warp_middle(place.x), warp_middle(place.y), -warp_max(-place.z));
    Vec3 offset = sub(place, middle);
    float width = warp_max(sqrtf(mad(offset.x, offset.x, offset.y * offset.y)) - spread * offset.z);
    float margin = 0.25f * (width + landing.pixel) + 0x1p-16f * largest(absolute(first));
    middle.z -= margin;
    return {{add(first, from_frame(frame, middle)), direction}, width + margin, spread};
}

// Lists that part after the first `total` items.
KERNEL uint32_t list_in_beam(const Tree &tree, Workshop &shop, ListPart part, Beam beam, uint32_t total,
                             uint32_t most) {
    if (lane_index() == 0) {
        shop.list.beams[part - 1] = beam;
    }
    // The walk's beam is a little wider, for the rounding in beam_holds(). It needs a camera to belong to.
    beam.width =
        mad(beam.width, 1.01f, 0x1p-19f * (1.0f + beam.spread) * largest(absolute(beam.axis.origin)));
    beam.spread *= 1.01f;
    Camera camera = {};
    camera.frame.z = beam.axis.direction;
    camera.focus = 1.0f;
    return gather_in_beam({tree, camera, beam, WHOLE_REACH, shop.list.items + total,
                           min(most, LIST_ITEMS - total), tree.first_solid},
                          shop.frontier);
}

KERNEL uint32_t list_shading(const TraceWork &work, Workshop &shop, const Landing &landing, uint32_t total) {
    const Sun &sun = work.world.suns[0];
    float spread = 1.02f * sqrtf(sun.opening * (2.0f - sun.opening)) / (1.0f - sun.opening) + 0.002f;
    return list_in_beam(work.tree, shop, FOR_SHADOWS, beam_over(landing, sun.direction, spread), total,
                        LIST_ITEMS);
}

// It starts with the cone that suited the last tile, or a wider one if that was nearly empty.
KERNEL uint32_t list_overhead(const TraceWork &work, Workshop &shop, const Landing &landing, uint32_t total,
                              int &cone) {
    Vec3 normal = landing.normal;
    normal = vec3(warp_middle(normal.x), warp_middle(normal.y), warp_middle(normal.z));
    if (!(dot(normal, normal) > LEAST_FLATNESS)) {
        return NOT_CACHED;
    }
    ROLLED for (; cone < CONES; cone++) {
        uint32_t count =
            list_in_beam(work.tree, shop, FOR_BOUNCES,
                         beam_over(landing, normalize(normal), CONE_SPREADS[cone]), total, MOST_IN_CONE);
        if (count != NOT_CACHED) {
            cone -= cone > 0 && count <= MOST_IN_CONE / 3;
            return count;
        }
    }
    cone = CONES - 1;
    return NOT_CACHED;
}

KERNEL bool has_key_light(const World &world) {
    return world.sun_count > 0 && world.suns[0].opening <= WIDEST_SUN && world.shading != SHADING_AO &&
           world.shading != SHADING_FLAT;
}

// After a list has overflowed the next tiles' will likely overflow too, so `auto` tries ever more rarely.
struct Patience {
    uint32_t rest, last_rest;
};

template <typename Listing>
KERNEL uint32_t list_patiently(const TraceWork &work, Patience &patience, Listing listing) {
    if (patience.rest > 0) {
        patience.rest--;
        return NOT_CACHED;
    }
    uint32_t count = listing();
    bool rests = count == NOT_CACHED && work.cache == ORBRAY_SPHERE_CACHE_AUTO;
    patience.rest = rests ? patience.last_rest : 0;
    patience.last_rest = rests ? 2 * patience.last_rest + 1 : 0;
    return count;
}

// What the last tiles have taught.
struct Habits {
    Patience patience[LIST_PARTS];
    bool is_dense;
    int cone;
};

KERNEL void list_tile(uint32_t features, const TraceWork &work, Workshop &shop, Tile tile, Habits &habits) {
    uint32_t counts[LIST_PARTS] = {NOT_CACHED, NOT_CACHED, NOT_CACHED}, total = 0;
    auto list_part = [&](ListPart part, auto listing) {
        counts[part] = list_patiently(work, habits.patience[part], listing);
        total += counts[part] == NOT_CACHED ? 0 : counts[part];
    };
    if (!work.stopped[patch_at(&work.world.camera, tile.x, tile.y)]) {
        list_part(FOR_CAMERA, [&] { return list_seen(features, work, shop, tile, habits.is_dense); });
    }
    bool has_shadows = has_key_light(work.world);
    bool has_bounces = work.world.shading == SHADING_LIT && total <= MOST_UNDER_CONE &&
                       !has_large_tree(&work.world.geometry);
    Landing landing = {};
    if (total > 0 && (has_shadows || has_bounces)) {
        landing = land_scouts(features, work, shop, tile, total);
    }
    if (landing.lanes && has_shadows) {
        list_part(FOR_SHADOWS, [&] { return list_shading(work, shop, landing, total); });
    }
    if (landing.lanes && has_bounces) {
        list_part(FOR_BOUNCES, [&] { return list_overhead(work, shop, landing, total, habits.cone); });
    }
    if (lane_index() == 0) {
        for (int part = 0; part < LIST_PARTS; part++) {
            shop.list.counts[part] = (uint8_t)counts[part];
        }
        shop.list.total = (uint8_t)total;
    }
}

template <uint32_t features>
static __global__ void __launch_bounds__(WARPS *WARP, 8)
    list_tiles(const __grid_constant__ TraceWork work, uint32_t side, uint32_t first_block) {
    __shared__ Workshop shops[WARPS];
    Workshop &shop = shops[threadIdx.x / WARP];
    const Camera &camera = work.world.camera;
    TileShape shape = work.tile;
    uint32_t square = (first_block + blockIdx.x) * WARPS + from_first_of(1, threadIdx.x / WARP);
    uint32_t squares_across = (tiles_across(&camera, shape) - 1) / side + 1;
    Habits habits = {};
    ROLLED for (uint32_t i = 0; i < side * side; i++) {
        Tile tile = {(square % squares_across * side + i % side) << shape.column_shift,
                     (square / squares_across * side + i / side) << shape.row_shift, 1U << shape.column_shift,
                     1U << shape.row_shift};
        if (tile.x >= camera.width || tile.y >= camera.height) {
            continue;
        }
        list_tile(features, work, shop, tile, habits);
        __syncwarp();
        reinterpret_cast<uint2 *>(list_of_tile(work, tile.x, tile.y))[lane_index()] =
            reinterpret_cast<const uint2 *>(&shop.list)[lane_index()];
        __syncwarp();
    }
}

static auto kernel_for(const World *world) {
    return for_camera_rays(world, [](auto set) { return list_tiles<decltype(set)::FEATURES | LARGE_TREE>; });
}

bool lists_load_kernel(const World *world, orbray_error *error) {
    return kernel_load(kernel_for(world), error);
}

static uint32_t square_count(const TraceWork *work, uint32_t side) {
    const Camera *camera = &work->world.camera;
    return ((tiles_across(camera, work->tile) - 1) / side + 1) *
           ((tiles_down(camera, work->tile) - 1) / side + 1);
}

bool lists_launch(const TraceWork *work, cudaStream_t stream, orbray_error *error) {
    uint32_t side = WIDEST_SQUARE;
    while (side > 1 && square_count(work, side) < FEWEST_SQUARES) {
        side /= 2;
    }
    uint32_t blocks = (square_count(work, side) - 1) / WARPS + 1;
    bool ok = true;
    for (uint32_t first = 0; ok && first < blocks; first += MOST_BLOCKS) {
        ok = launch({min(blocks - first, MOST_BLOCKS), WARPS * WARP, 0}, stream, error,
                    kernel_for(&work->world), *work, side, first);
    }
    return ok;
}
