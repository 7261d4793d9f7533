"""Everything that needs pixels: decoding, shots, faces, tracks, descriptors and speaking."""
