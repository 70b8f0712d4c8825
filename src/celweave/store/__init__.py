"""The HDF5 files, and the only importer of h5py."""
