# The conda package, on conda-forge's Open MPI. `make conda` builds it.
package:
  name: hypercol
  version: ${{ env.get("HYPERCOL_VERSION") }}

source:
  path: ../..

build:
  script: MPICC=mpicc CFLAGS="$CFLAGS -O3" python -m pip install --no-deps --no-build-isolation -v .

requirements:
  build:
    - ${{ compiler("c") }}
    - libgomp
    - make
    - pkg-config
  host:
    - hatchling
    - hdf5
    - jansson
    - libdeflate
    - libgomp
    - libjpeg-turbo
    - libpng
    - lua 5.4.*
    - openmpi
    - pip
    - python
    - zlib
  run:
    - numpy >=1.24
    - python

tests:
  - script:
      - hypercol --version
      - python -c "import hypercol, numpy; hypercol.SparseCoder(n_atoms=4).fit(numpy.eye(8))"

about:
  summary: Sparse coding, dictionary learning and 3D networks, on a laptop or across MPI ranks
