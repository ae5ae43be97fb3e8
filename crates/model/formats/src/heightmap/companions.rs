//! Telling a survey's heights from the rasters that are delivered with them: scene counts, masks, errors and shadings.

use std::collections::BTreeSet;
use std::path::Path;

/// Words in the names of other rasters than heights.
const COMPANION_WORDS: [&[&str]; 6] = [
    // ASTER, NASADEM and ALOS
    &["num", "att", "swb", "msk", "stk"],
    // Copernicus and TanDEM-X
    &["edm", "flm", "hem", "wbm", "acm", "ql", "amp", "am2", "com", "cov", "lsm", "wam", "ipm"],
    // ArcticDEM and REMA
    &["browse", "count", "countmt", "mad", "maxdate", "mindate", "datamask", "bitmask", "matchtag", "ortho"],
    // GEBCO, ETOPO and MERIT Hydro
    &["tid", "sid", "geoid", "dir", "upa", "upg", "hnd", "wth"],
    &["mask", "qa", "quality", "err", "error", "uncertainty", "confidence", "std", "density", "intensity"],
    &["hillshade", "hs", "shade", "slope", "aspect", "preview", "quicklook", "thumbnail", "rgb"],
];
/// Words that name the heights, in the place where a companion has one of `COMPANION_WORDS`.
const HEIGHT_WORDS: [&str; 7] = ["dem", "dsm", "dtm", "hgt", "elv", "elevation", "height"];

fn is_companion_word(word: &str) -> bool {
    COMPANION_WORDS.iter().any(|words| words.contains(&word))
}

/// The words of a file's name, in lower case and without the extension, which only says how the file is stored.
fn words_of(path: &Path) -> Vec<String> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Whether `name` is `heights` with words added, as `n46_slope` is `n46_dem`, or the two end in a product's suffixes.
/// `word` is the companion word in `name`.
fn accompanies(name: &[String], word: &str, heights: &[String]) -> bool {
    // A word that leads a longer name is likelier to be a place's, as in `mad_river_dem`.
    if name[0] == word {
        return name.len() == 1;
    }
    let is_height_word = |word: &String| HEIGHT_WORDS.contains(&word.as_str());
    let mut rest = name.iter();
    let extends = heights.iter().filter(|part| !is_height_word(part)).all(|part| rest.any(|other| other == part));
    extends || (name.last().is_some_and(|last| last == word) && heights.last().is_some_and(is_height_word))
}

/// Drops the companions from `paths`. A word marks companions only if some name with it accompanies a file of heights,
/// since `mad_river.tif` may well be land.
pub fn without_companions<P: AsRef<Path>>(paths: Vec<P>) -> Vec<P> {
    let names: Vec<_> = paths.iter().map(|path| words_of(path.as_ref())).collect();
    let mut suspect_words: BTreeSet<_> = names.iter().flatten().filter(|word| is_companion_word(word)).collect();
    suspect_words.retain(|word| !names.iter().all(|name| name.contains(word)));
    let heights: Vec<_> = names.iter().filter(|name| !name.iter().any(|word| suspect_words.contains(word))).collect();
    suspect_words.retain(|word| {
        let mut suspects = names.iter().filter(|name| name.contains(word));
        suspects.any(|name| heights.iter().any(|heights| accompanies(name, word, heights)))
    });
    let mut kept = Vec::new();
    for (path, name) in paths.into_iter().zip(&names) {
        if !name.iter().any(|word| suspect_words.contains(word)) {
            kept.push(path);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::without_companions;

    #[test]
    fn the_usual_products_leave_only_their_heights() {
        let products: [(&[&str], &[&str]); 10] = [
            (&["ASTGTMV003_N46E008_dem.tif"], &["ASTGTMV003_N46E008_num.tif", "ASTGTMV003_N46E009_num.tif"]),
            (&["ALPSMLC30_N035E138_DSM.tif"], &["ALPSMLC30_N035E138_MSK.tif", "ALPSMLC30_N035E138_STK.tif"]),
            (
                &["Copernicus_DSM_10_N46_DEM.tif"],
                &["Copernicus_DSM_10_N46_HEM.tif", "Copernicus_DSM_10_N46_DEM_ABS_QL.tif"],
            ),
            (&["18_39_2m_v4.1_dem.tif"], &["18_39_2m_v4.1_mad.tif", "18_39_2m_v4.1_dem_10m_shade.tif"]),
            (&["gebco_2024_n47.0_s46.0.tif"], &["gebco_2024_tid_n47.0_s46.0.tif"]),
            (&["mad_river_1.tif", "eel_river_1.tif"], &[]),
            (&["north_slope_1.tif", "north_slope_2.tif"], &["north_slope_2_hillshade.tif"]),
            (&["river_dem.tif", "mad_river_dem.tif"], &[]),
            (&["DTM_01.tif", "DTM_02.tif"], &["slope.tif"]),
            (&["a_num.tif", "b_num.tif"], &[]),
        ];
        for (heights, companions) in products {
            assert_eq!(without_companions([companions, heights].concat()), heights);
        }
    }
}
