channels:
  - conda-forge
dependencies:
  - python=3.14.8
  - h5py=3.16.0
  - jinja2=3.1.6
  - llvmlite=0.47.0
  - matplotlib-base=3.11.2
  - numba=0.65.1
  - numpy=2.4.6
  - orjson=3.11.8
  - pandas=3.0.6
  - pillow=12.3.0
  - platformdirs=4.13.0
  - python-isal=1.8.0
  - python-xxhash=3.6.0
  - pyyaml=6.0.3
  - scipy=1.18.1
  - statsmodels=0.14.6
  - threadpoolctl=3.7.0
  - tqdm=4.70.1
variables:
  CELWEAVE_ISOLATED: "1"
  PYTHONNOUSERSITE: "1"
