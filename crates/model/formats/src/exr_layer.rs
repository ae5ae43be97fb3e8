//! The channels of an EXR, whatever they are named.

use std::io::Cursor;

use exr::prelude::{AnyChannels, FlatSamples, Layer, MetaData, ReadChannels, ReadLayers};
use talweg_core::MemoryCap;
use talweg_fields::Dims;

use crate::reading::{damaged, dims_of};

pub struct ExrLayer {
    layer: Layer<AnyChannels<FlatSamples>>,
    pub names: Vec<String>,
}

impl ExrLayer {
    /// Reads the first valid layer of the file.
    pub fn read(bytes: &[u8], memory: MemoryCap) -> Result<Self, String> {
        let explain = |error| match error {
            exr::error::Error::NotSupported(feature) => format!("it uses a part of EXR that cannot be read: {feature}"),
            other => damaged(other),
        };
        for header in MetaData::read_from_buffered(bytes, false).map_err(explain)?.headers {
            let dims = dims_of(header.layer_size.width() as u64, header.layer_size.height() as u64, memory)?;
            memory.check_grid(dims, header.channels.bytes_per_pixel + 8)?;
        }
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
        let layer = reader.all_attributes().pedantic().from_buffered(Cursor::new(bytes)).map_err(explain)?.layer_data;
        let names = layer.channel_data.list.iter().map(|channel| channel.name.to_string()).collect();
        Ok(Self { layer, names })
    }

    pub fn dims(&self) -> Dims {
        Dims::new(self.layer.size.width(), self.layer.size.height())
    }

    /// The name and values of the channel that is likeliest to hold grey, red or heights.
    pub fn main_channel(&self) -> Result<(&str, Vec<f32>), String> {
        let name = main_name(&self.names).ok_or("it has no channels")?;
        Ok((name, self.values(name).ok_or("its channel does not have a value for each pixel")?))
    }

    /// Another channel of the same render pass, such as the `A` that goes with `ViewLayer.Combined.R`.
    pub fn beside(&self, channel: &str, wanted: &str) -> Option<Vec<f32>> {
        let name = match channel.rsplit_once('.') {
            Some((pass, _)) => format!("{pass}.{wanted}"),
            None => wanted.to_owned(),
        };
        if name == channel { None } else { self.values(&name) }
    }

    fn values(&self, name: &str) -> Option<Vec<f32>> {
        let index = self.names.iter().position(|other| other == name)?;
        let values: Vec<f32> = self.layer.channel_data.list[index].sample_data.values_as_f32().collect();
        (values.len() == self.dims().samples()).then_some(values)
    }
}

/// Picks the channel for `ExrLayer::main_channel`. A renderer puts its layer's name before each channel's, as in
/// `ViewLayer.Combined.R`.
fn main_name(names: &[String]) -> Option<&str> {
    let is_in_layer =
        |name: &str, wanted: &str| name.rsplit('.').next().is_some_and(|suffix| suffix.eq_ignore_ascii_case(wanted));
    let usual = |is_meant: &dyn Fn(&str, &str) -> bool| {
        ["Y", "R", "Z", "height"].iter().find_map(|wanted| names.iter().find(|name| is_meant(name, wanted)))
    };
    let first_not_alpha = || names.iter().find(|name| !is_in_layer(name, "A") && !is_in_layer(name, "alpha"));
    usual(&str::eq_ignore_ascii_case)
        .or_else(|| usual(&is_in_layer))
        .or_else(first_not_alpha)
        .or(names.first())
        .map(String::as_str)
}
