//! What the fuzz targets do. The test suite includes this too, to replay the findings.

pub mod checks;
pub mod mutate;
