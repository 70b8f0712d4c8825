channels:
  - conda-forge
dependencies:
  - python=3.12.15
  - h5py=3.16.0
  - llvmlite=0.50.0
  - numba=0.68.0
  - numpy=2.4.6
  - orjson=3.12.0
  - pandas=3.0.6
  - platformdirs=4.13.0
  - python-isal=1.8.0
  - python-xxhash=3.7.0
  - scipy=1.17.1
  - statsmodels=0.15.0
  - threadpoolctl=3.7.0
  - tqdm=4.70.1
variables:
  CELWEAVE_ISOLATED: "1"
  PYTHONNOUSERSITE: "1"
