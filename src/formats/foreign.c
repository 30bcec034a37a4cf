/* A format that gains a reader loses its row here, and the test of its layout if it has one. */
#include "formats/foreign.h"

#include "base/memory.h"
#include "base/number.h"

enum { FIRST_LINES = 64 };

/* Counted from 1. It is empty past the end. */
static Span line_at(Span head, int number) {
    Span line = {head.begin, head.begin};
    for (int i = 0; i < number; i++) {
        span_line(&head, &line);
    }
    return span_trim(line);
}

/* Whether the words of a line are as `pattern` says: `i` a whole number, `f` a number with a point, `n`
 * either, and `w` no number. A last `*` allows more words. */
static bool line_fits(Span head, int number, const char *pattern) {
    Span line = line_at(head, number), word;
    for (; *pattern != '*' && span_word(&line, &word); pattern++) {
        double value;
        const char *kinds = !number_parse(word.begin, word.end, &value)  ? "w"
                            : memchr(word.begin, '.', span_length(word)) ? "fn"
                                                                         : "in";
        if (!*pattern || !strchr(kinds, *pattern)) {
            return false;
        }
    }
    return !*pattern || *pattern == '*';
}

/* Counts, the lengths of the cell's edges, the temperature and a mark. It has no angles and no species. */
static bool is_old_xdatcar(Span head) {
    return line_fits(head, 1, "iii*") && line_fits(head, 2, "fffff") && span_is(line_at(head, 4), "CAR");
}

static bool is_charmm_card(Span head) {
    int line = 1;
    while (line < FIRST_LINES && span_starts(line_at(head, line), "*")) {
        line++;
    }
    return line > 1 && line_fits(head, line, "i*") && line_fits(head, line + 1, "iiwwfff*");
}

/* Each row has a number, a name, the centre, a type and the bonded atoms. A periodic cell comes first. */
static bool is_tinker(Span head) {
    int first = line_fits(head, 2, "ffffff") ? 3 : 2;
    return line_fits(head, 1, "i*") && line_fits(head, first, "iwfffi*") &&
           line_fits(head, first + 1, "iwfffi*");
}

/* A title and a line of keys, then the cell of a CONFIG or the first step of a HISTORY. */
static bool is_dl_poly(Span head) {
    return line_fits(head, 2, "ii*") && (span_starts(line_at(head, 3), "timestep ") ||
                                         (line_fits(head, 3, "fff") && line_fits(head, 5, "fff") &&
                                          line_fits(head, 6, "w*") && line_fits(head, 7, "fff")));
}

#define BABEL(in) "convert it with Open Babel: obabel " in " -O out.pdb"
#define ASE(in) "convert it with ASE: ase convert " in " out.extxyz"
#define ASSIMP(in) "convert it with Assimp: assimp export " in " out.glb"
#define PDAL(in) "convert it with PDAL: pdal translate " in " out.ply"
#define CPPTRAJ(in) "convert it with cpptraj -p in.prmtop -y " in " -x out.dcd, or -x out.pdb for one frame"
#define AS_MMCIF "download the entry as mmCIF"
#define AS_ARRAY "save the centres as an N x 3 array with numpy.save"

/* The first row that fits is taken. */
static const Foreign formats[] = {
    {"a Maestro file", "mae maegz cms", "export it as PDB from Maestro", .line_start = "s_m_m2io_version"},
    {"a list of SMILES", "smi smiles", BABEL("in.smi --gen3d"), .magic = NULL},
    {"a Tinker file", "txyz arc", BABEL("-itxyz in.xyz"), .has_layout = is_tinker},
    {"a BinaryCIF file", "bcif", AS_MMCIF, .magic = "\247encoder", .offset = 1},
    {"a BinaryCIF file", "", AS_MMCIF, .magic = "\252dataBlocks", .offset = 1},
    {"an MMTF file", "mmtf", AS_MMCIF, .magic = "\253mmtfVersion", .offset = 3},
    {"a PDBML file", "", AS_MMCIF, .line_start = "<PDBx:datablock"},
    {"a GROMACS TPR file", "tpr", "convert it with gmx editconf -f in.tpr -o out.gro", .magic = "VERSION ",
     .offset = 8},
    {"a GROMACS TNG file", "tng", "convert it with gmx trjconv -f in.tng -o out.xtc", .magic = NULL},
    {"a GROMOS-96 file", "g96", "convert it with gmx editconf -f in.g96 -o out.gro", .magic = NULL},
    {"a GROMACS topology", "itp", "give the GRO or PDB file of the same atoms",
     .line_start = "[ moleculetype ]"},
    {"an AMBER topology", "prmtop parm7", "make a PDB file of it with ambpdb -p in.prmtop -c in.rst7",
     .line_start = "%FLAG "},
    {"an AMBER coordinate file", "inpcrd rst7 restrt mdcrd", CPPTRAJ("in.rst7"), .magic = NULL},
    {"a NetCDF file", "nc ncdf ncrst", CPPTRAJ("in.nc"), .magic = "CDF\1"},
    {"a NetCDF file", "", CPPTRAJ("in.nc"), .magic = "CDF\2"},
    {"a CHARMM coordinate file", "", "save it as PDB from CHARMM, VMD or MDAnalysis",
     .has_layout = is_charmm_card},
    {"an XDATCAR of VASP 4 with no lattice vectors", "",
     "put the heading of its POSCAR in place of its own five lines", .has_layout = is_old_xdatcar},
    {"an ASE trajectory", "", ASE("in.traj"), .magic = "- of Ulm"},
    {"an FHI-aims geometry", "", ASE("-i aims geometry.in"), .line_start = "lattice_vector "},
    {"a DL_POLY file", "", ASE("-i dlp4 CONFIG") ", with -i dlp-history for a HISTORY",
     .has_layout = is_dl_poly},
    {"a GROMOS, Desmond or TRZ file", "trc dms dtr trz", "convert it to PDB and XTC with MDAnalysis",
     .magic = NULL},
    {"a HOOMD XML file", "", "convert it to PDB with MDAnalysis", .line_start = "<hoomd_xml"},
    {"an XSF file", "xsf axsf", ASE("in.xsf"), .line_start = "PRIMCOORD"},
    {"an AtomEye CFG file", "", ASE("in.cfg"), .line_start = "H0(1,1) ="},
    {"an OpenDX grid", "dx", "save it as an MRC map, from ChimeraX or GridDataFormats",
     .line_start = "object 1 class gridpositions"},
    {"an HDF5 file", "h5 hdf5 h5md h5part", "read it with h5py and " AS_ARRAY, .magic = "\x89HDF\r\n"},
    {"a MATLAB file", "", "save the centres as CSV with writematrix", .magic = "MATLAB 5.0 MAT"},
    {"a Parquet file", "parquet", "save it as CSV, with pandas for one", .magic = "PAR1\x15"},
    {"a VTK grid or multiblock file", "vti vtr vtm", "save its points or its surface as VTP from ParaView",
     .magic = NULL},
    {"an E57 file", "e57", PDAL("in.e57"), .magic = "ASTM-E57"},
    {"an FBX file", "fbx", ASSIMP("in.fbx"), .magic = "Kaydara FBX"},
    {"a COLLADA file", "dae", ASSIMP("in.dae"), .line_start = "<COLLADA"},
    {"an OFF mesh", "off", ASSIMP("in.off"), .magic = NULL},
    {"a 3DS, 3MF or X3D model", "3ds 3mf x3d", ASSIMP("IN"), .magic = NULL},
    {"a STEP or IGES model", "step stp iges igs", "export it as STL from a CAD program",
     .magic = "ISO-10303-21"},
    {"a Blender file", "blend", "export it as glTF from Blender", .magic = "BLENDER-v"},
    {"a PyMOL or ChimeraX session", "pse cxs", "save its atoms as mmCIF from that program", .magic = NULL},
    {"a spreadsheet", "xlsx xls ods", "save the sheet as CSV", .magic = NULL},
    {"a ZIP archive", "zip", "unzip it, and give the files in it", .magic = "PK\3\4"},
    {"a tar archive", "tar tgz", "unpack it with tar -xf, and give the files in it", .magic = "ustar",
     .offset = 257},
    {"a 7-Zip or RAR archive", "7z rar", "unpack it, and give the files in it", .magic = "7z\xbc\xaf"},
    {"an LZ4 file", "lz4", "unpack it with lz4 -d", .magic = "\x04\x22\x4d\x18"},
    {"a file packed by compress", "", "unpack it with gzip -d", .magic = "\x1f\x9d"},
    {"a PNG image", "png", "give the data that is to be drawn, and name the picture with -o",
     .magic = "\x89PNG"},
    {"an image or a movie", "jpg jpeg gif tif tiff bmp webp exr hdr mp4 webm mov pdf svg",
     "give the data that is to be drawn, and name the picture with -o", .magic = "\xff\xd8\xff"},
    {"a web page", "html htm", "download the raw file that it shows", .line_start = "<!DOCTYPE html"},
    {"a Git LFS pointer", "", "fetch the file that it stands for with git lfs pull",
     .magic = "version https://git-lfs"},
};

static bool has_signature(const Foreign *format, Span head) {
    if (format->magic) {
        size_t size = strlen(format->magic);
        return span_length(head) >= format->offset + size &&
               memcmp(head.begin + format->offset, format->magic, size) == 0;
    }
    Span line;
    for (int i = 0; format->line_start && i < FIRST_LINES && span_line(&head, &line); i++) {
        if (span_starts(span_trim(line), format->line_start)) {
            return true;
        }
    }
    return format->has_layout && format->has_layout(head);
}

const Foreign *foreign_by_signature(Span head) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (has_signature(&formats[i], head)) {
            return &formats[i];
        }
    }
    return NULL;
}

const Foreign *foreign_by_extension(Span extension) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (span_among(extension, formats[i].extensions)) {
            return &formats[i];
        }
    }
    return NULL;
}
