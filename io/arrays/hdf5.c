#include "io/arrays/hdf5.h"

#include "base/error.h"
#include "base/text.h"

#ifdef HC_HAVE_HDF5

#include <hdf5.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// A chunk that spans several samples is wanted again, and is kept decompressed.
enum { CACHE_BYTES = 64 << 20, CACHE_SLOTS = 10007 };
enum { MOST_HELD = 16, HALF_BIAS = 15 };

// The library is not thread-safe, and prints its errors. So all calls stand within a session, which
// has the lock, keeps the library silent, and releases the identifiers that it holds.
typedef struct {
    H5E_auto2_t printer;
    void *printer_data;
    hid_t held[MOST_HELD];
    int count;
} session;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void hc_hdf5_skip_cleanup(void) {
    H5dont_atexit();
}

static session begin_session(void) {
    session s = {0};
    pthread_mutex_lock(&lock);
    H5Eget_auto2(H5E_DEFAULT, &s.printer, &s.printer_data);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return s;
}

static void session_free(session *s) {
    while (s->count > 0)
        H5Idec_ref(s->held[--s->count]);
    H5Eclear2(H5E_DEFAULT);
    H5Eset_auto2(H5E_DEFAULT, s->printer, s->printer_data);
    pthread_mutex_unlock(&lock);
}

static hid_t hold(session *s, hid_t id) {
    if (id >= 0)
        s->held[s->count++] = id;
    return id;
}

// A failed system call comes with all its arguments, among which only the reason helps.
static herr_t take_cause(unsigned depth, const H5E_error2_t *error, void *cause) {
    static const char mark[] = "error message = '";
    const char *reason = strstr(error->desc, mark),
               *text = reason ? reason + strlen(mark) : error->desc;
    if (depth == 0)
        *(hc_path *)cause = hc_path_format("%.*s", (int)strcspn(text, reason ? "'" : "\n"), text);
    return 0;
}

static bool cannot(const char *action, const char *name) {
    hc_path cause = {"it is damaged"};
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_cause, &cause);
    return hc_fail("cannot %s %s as HDF5: %s", action, name, cause.text);
}

// Parallel file systems often have no locks, and many ranks read at once.
static hid_t file_access(session *s) {
    hid_t access = hold(s, H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 10, 7) && !(H5_VERS_MINOR == 12 && H5_VERS_RELEASE == 0)
    H5Pset_file_locking(access, false, true);
#endif
    return access;
}

typedef struct {
    hc_key_search search;
    hc_path last;
} dataset_search;

static herr_t offer_dataset(hid_t file, const char *name, const H5L_info_t *link, void *context) {
    dataset_search *found = context;
    hid_t object = link->type == H5L_TYPE_HARD ? H5Oopen(file, name, H5P_DEFAULT) : -1;
    if (object < 0)
        return 0;
    if (H5Iget_type(object) == H5I_DATASET && hc_key_offer(&found->search, name))
        found->last = hc_path_format("%s", name);
    return H5Oclose(object);
}

// Sets the name to the key, or to that of the only dataset.
static hid_t find_dataset(hid_t file, const char *path, const char *key, hc_path *name) {
    dataset_search found = {{key}};
    hid_t dataset = hc_is_empty(key) ? -1 : H5Dopen2(file, key, H5P_DEFAULT);
    *name = hc_path_format("%s", key ? key : "");
    if (dataset >= 0)
        return dataset;
    if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, offer_dataset, &found) < 0) {
        cannot("read", path);
    } else if (found.last.text[0] == '\0' || (hc_is_empty(key) && found.search.count > 1)) {
        hc_key_fail(&found.search, path, "dataset", "datasetName");
    } else {
        *name = found.last;
        if ((dataset = H5Dopen2(file, name->text, H5P_DEFAULT)) < 0)
            cannot("read", path);
    }
    return dataset;
}

// h5py stores bool as an enumeration.
static bool take_type(session *s, hid_t dataset, hc_array_file *array) {
    static const char *const classes[H5T_NCLASSES] = {
        [H5T_STRING] = "text", [H5T_COMPOUND] = "records or complex numbers", [H5T_VLEN] = "lists"};
    hid_t type = hold(s, H5Dget_type(dataset));
    H5T_class_t class = H5Tget_class(type);
    if (class == H5T_ENUM)
        type = hold(s, H5Tget_super(type));
    int size = (int)H5Tget_size(type), first = HC_F16, end = HC_DATA_TYPES, step = 1;
    if (class == H5T_INTEGER || class == H5T_ENUM) {
        first = H5Tget_sign(type) == H5T_SGN_NONE ? HC_U8 : HC_I8;
        end = HC_F16;
        step = 2;
    } else if (class != H5T_FLOAT || (size == 2 && H5Tget_ebias(type) != HALF_BIAS)) {
        end = first;
    }
    for (int own = first; own < end; own += step)
        if (hc_data_size((hc_data_type)own) == size) {
            array->stored.type = (hc_data_type)own;
            return true;
        }
    return hc_fail("%s holds %s; it must hold integers, float16, float32, float64 or bool",
                   hc_array_name(array).text,
                   class >= 0 && class < H5T_NCLASSES && classes[class] ? classes[class]
                                                                        : "another type");
}

static bool take_shape(session *s, hid_t dataset, hc_array_file *array) {
    hid_t space = hold(s, H5Dget_space(dataset));
    hsize_t sizes[H5S_MAX_RANK];
    hc_npy_shape *shape = &array->stored.shape;
    int axes = H5Sget_simple_extent_dims(space, sizes, NULL);
    if (axes < 0 || axes > HC_NPY_MOST_AXES || H5Sget_simple_extent_type(space) == H5S_NULL)
        return hc_fail("%s has no shape, or more than %d axes", hc_array_name(array).text,
                       HC_NPY_MOST_AXES);
    for (shape->axes = 0; shape->axes < axes; shape->axes++)
        shape->size[shape->axes] = (int64_t)(sizes[shape->axes] & INT64_MAX);
    return true;
}

// The library would fill in for a virtual dataset's missing files, without a word.
static bool check_storage(hid_t creation, const hc_array_file *array) {
    if (H5Pget_layout(creation) == H5D_VIRTUAL)
        return hc_fail("%s is a virtual dataset; copy its values into a plain one",
                       hc_array_name(array).text);
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[40] = "";
        H5Z_filter_t filter =
            H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            return hc_fail(
                "%s needs the filter %d (%s), which libhdf5 lacks; compress it with gzip, "
                "or put the filter's plugin in HDF5_PLUGIN_PATH",
                hc_array_name(array).text, filter, name);
    }
    return true;
}

// The dataset's own type, in this machine's byte order.
static hid_t memory_type(session *s, hid_t dataset) {
    hid_t type = hold(s, H5Dget_type(dataset));
    if (H5Tget_class(type) != H5T_FLOAT || H5Tget_size(type) != 2)
        return hold(s, H5Tget_native_type(type, H5T_DIR_ASCEND));
    hid_t half = hold(s, H5Tcopy(type));
    H5Tset_order(half, H5T_ORDER_LE);
    return half;
}

// Gives the spaces of a slab in memory and in the file.
static bool select_slab(session *s, hid_t dataset, const hc_slab *slab, hid_t spaces[2]) {
    hsize_t first[HC_NPY_MOST_AXES], count[HC_NPY_MOST_AXES];
    for (int axis = 0; axis < slab->shape.axes; axis++) {
        first[axis] = (hsize_t)slab->first[axis];
        count[axis] = (hsize_t)slab->shape.size[axis];
    }
    spaces[0] = hold(s, H5Screate_simple(slab->shape.axes, count, NULL));
    spaces[1] = hold(s, H5Dget_space(dataset));
    return slab->shape.axes == 0 ||
           H5Sselect_hyperslab(spaces[1], H5S_SELECT_SET, first, NULL, count, NULL) >= 0;
}

static bool read_slab(hc_array_file *array, const hc_slab *slab, char *bytes) {
    HC_SCOPED(session) s = begin_session();
    hid_t spaces[2], type = memory_type(&s, array->handle);
    return (H5Tget_size(type) == (size_t)hc_data_size(array->stored.type) &&
            select_slab(&s, array->handle, slab, spaces) &&
            H5Dread(array->handle, type, spaces[0], spaces[1], H5P_DEFAULT, bytes) >= 0) ||
           cannot("read", hc_array_name(array).text);
}

static void close_dataset(hc_array_file *array) {
    HC_SCOPED(session) s = begin_session();
    hold(&s, array->handle);
}

// A dataset takes its cache when it is first opened, and keeps its file open.
static bool keep_open(session *s, hid_t file, hid_t creation, const char *name,
                      hc_array_file *array) {
    hsize_t chunk[H5S_MAX_RANK] = {1};
    hid_t access = hold(s, H5Pcreate(H5P_DATASET_ACCESS));
    if (H5Pget_nfilters(creation) > 0 && H5Pget_chunk(creation, H5S_MAX_RANK, chunk) > 0 &&
        chunk[0] > 1)
        H5Pset_chunk_cache(access, CACHE_SLOTS, CACHE_BYTES, 1);
    array->handle = H5Dopen2(file, name, access);
    if (array->handle < 0)
        return cannot("read", hc_array_name(array).text);
    array->read = read_slab;
    array->close = close_dataset;
    return true;
}

// The library opens the file that hc_file_open has found, which may be a staged copy.
bool hc_open_hdf5(hc_array_file *array, const char *path, const char *key) {
    const hc_file *own = &array->stored.content.file;
    if (!hc_content_open(&array->stored.content, path))
        return false;
    char real[HC_PATH_SIZE];
    bool is_found = realpath(hc_path_format("/proc/self/fd/%d", own->descriptor).text, real);
    HC_SCOPED(session) s = begin_session();
    hid_t file = hold(&s, H5Fopen(is_found ? real : path, H5F_ACC_RDONLY, file_access(&s)));
    if (file < 0)
        return cannot("open", path);
    hc_path name;
    hid_t dataset = find_dataset(file, path, key, &name);
    if (dataset < 0)
        return false;
    snprintf(array->key, sizeof array->key, "%.*s", (int)sizeof array->key - 1, name.text);
    hid_t creation = hold(&s, H5Dget_create_plist(dataset));
    bool ok = take_type(&s, dataset, array) && take_shape(&s, dataset, array) &&
              check_storage(creation, array);
    H5Dclose(dataset);
    return ok && keep_open(&s, file, creation, name.text, array);
}

// Without the time of writing, so that equal results give equal files.
static hid_t create_dataset(session *s, hid_t file, const char *name, hid_t type,
                            hc_npy_shape shape) {
    hsize_t sizes[HC_NPY_MOST_AXES];
    for (int axis = 0; axis < shape.axes; axis++)
        sizes[axis] = (hsize_t)shape.size[axis];
    hid_t creation = hold(s, H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_obj_track_times(creation, false);
    return H5Dcreate2(file, name, type, hold(s, H5Screate_simple(shape.axes, sizes, NULL)),
                      H5P_DEFAULT, creation, H5P_DEFAULT);
}

bool hc_hdf5_create(hc_hdf5_writer *writer, const char *path, hc_npy_shape shape,
                    hc_data_type type) {
    HC_SCOPED(session) s = begin_session();
    hid_t stored = type == HC_U8 ? H5T_STD_U8LE : type == HC_I32 ? H5T_STD_I32LE : H5T_IEEE_F32LE;
    writer->path = hc_path_format("%s", path);
    writer->file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, file_access(&s));
    if (writer->file > 0)
        writer->dataset = create_dataset(&s, writer->file, "data", stored, shape);
    return writer->dataset > 0 || cannot("create", path);
}

bool hc_hdf5_write(hc_hdf5_writer *writer, const hc_slab *slab, const char *bytes) {
    HC_SCOPED(session) s = begin_session();
    hid_t spaces[2], type = memory_type(&s, writer->dataset);
    return (select_slab(&s, writer->dataset, slab, spaces) &&
            H5Dwrite(writer->dataset, type, spaces[0], spaces[1], H5P_DEFAULT, bytes) >= 0) ||
           cannot("write", writer->path.text);
}

static bool write_names(session *s, const hc_hdf5_writer *writer, hc_list names) {
    hid_t text = hold(s, H5Tcopy(H5T_C_S1));
    H5Tset_size(text, H5T_VARIABLE);
    H5Tset_cset(text, H5T_CSET_UTF8);
    hid_t dataset =
        create_dataset(s, writer->file, "names", text, (hc_npy_shape){1, {names.count}});
    bool ok = (dataset >= 0 &&
               H5Dwrite(dataset, text, H5S_ALL, H5S_ALL, H5P_DEFAULT, (void *)names.items) >= 0) ||
              cannot("write", writer->path.text);
    return (H5Dclose(dataset) >= 0 || cannot("write", writer->path.text)) && ok;
}

bool hc_hdf5_close(hc_hdf5_writer *writer, hc_list names) {
    if (writer->file <= 0)
        return true;
    HC_SCOPED(session) s = begin_session();
    bool ok = names.count == 0 || write_names(&s, writer, names);
    ok = (H5Dclose(writer->dataset) >= 0 || cannot("write", writer->path.text)) && ok;
    ok = (H5Fclose(writer->file) >= 0 || cannot("write", writer->path.text)) && ok;
    writer->file = writer->dataset = 0;
    return ok;
}

#else

void hc_hdf5_skip_cleanup(void) {}

static bool refuse(const char *path) {
    return hc_fail("%s: this build has no HDF5; install libhdf5 (`make deps`) and build again",
                   path);
}

bool hc_open_hdf5(hc_array_file *array, const char *path, const char *key) {
    (void)array, (void)key;
    return refuse(path);
}

bool hc_hdf5_create(hc_hdf5_writer *writer, const char *path, hc_npy_shape shape,
                    hc_data_type type) {
    (void)writer, (void)shape, (void)type;
    return refuse(path);
}

bool hc_hdf5_write(hc_hdf5_writer *writer, const hc_slab *slab, const char *bytes) {
    (void)slab, (void)bytes;
    return refuse(writer->path.text);
}

bool hc_hdf5_close(hc_hdf5_writer *writer, hc_list names) {
    (void)writer, (void)names;
    return true;
}

#endif
