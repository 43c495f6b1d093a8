//! A safetensors file with a JSON header, a format version and a checksum over all of it.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::Path;

use safetensors::tensor::{Metadata, TensorInfo};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{FORMAT_VERSION, Versioned, check_version, damaged};
use crate::base::error::{Error, ErrorKind, Place, Result};
use crate::base::sort::Order;
use crate::base::{files, machine};
use crate::policy::tensor::{Tensor, Tensors};

/// The one metadata key. With several, their order and so the file's bytes would vary.
const METADATA_KEY: &str = "icelab";
const SURELY_FREE_MB: u64 = 64;

/// Puts a checksum in front of `members`, which are those of a JSON object and its closing brace.
fn signed(members: &str, tensors: &Tensors) -> String {
    let checksum =
        tensors.0.iter().fold(crc32c::crc32c(members.as_bytes()), |sum, (name, tensor)| {
            let description = format!("{name} {} {:?}", tensor.dtype, tensor.shape);
            [description.as_bytes(), tensor.bytes()].into_iter().fold(sum, crc32c::crc32c_append)
        });
    format!("{{\"checksum\":{checksum},{members}")
}

pub(super) fn write(path: &Path, header: &impl Serialize, tensors: &Tensors) -> Result<()> {
    let json =
        serde_json::to_string(&Versioned { format_version: FORMAT_VERSION, content: header });
    let json = signed(&json.map_err(|error| Error::writing(path, error))?[1..], tensors);
    // The widest elements go first, so that every array is aligned.
    let mut arrays: Vec<(&String, &Tensor)> = tensors.0.iter().collect();
    arrays.order_by_key(|(_, tensor)| std::cmp::Reverse(tensor.dtype.bitsize()));

    // The crate's own writers either copy every array or do not sync, so it only lays out the index.
    let mut end = 0;
    let infos = arrays.iter().map(|&(name, tensor)| {
        let data_offsets = (end, end + tensor.bytes().len());
        end = data_offsets.1;
        (
            name.clone(),
            TensorInfo { dtype: tensor.dtype, shape: tensor.shape.clone(), data_offsets },
        )
    });
    let metadata = HashMap::from([(METADATA_KEY.to_owned(), json)]);
    let index = Metadata::new(Some(metadata), infos.collect())
        .map_err(|error| Error::writing(path, error))?;
    let mut index = serde_json::to_vec(&index).map_err(|error| Error::writing(path, error))?;
    index.resize(index.len().next_multiple_of(8), b' ');
    let length = (index.len() as u64).to_le_bytes();
    let data = arrays.iter().map(|(_, tensor)| tensor.bytes());
    files::write_whole(path, &[&length[..], &index].into_iter().chain(data).collect::<Vec<_>>())
}

pub(super) fn read<H: DeserializeOwned>(path: &Path) -> Result<(H, Tensors)> {
    let unreadable = |error: io::Error| Error::reading(path, &error);
    let file = files::File::open(path).map_err(unreadable)?;
    let size = files::size(&file).map_err(unreadable)?;
    check_room(size)
        .and_then(|()| decode(file, size))
        .map_err(|error| error.at(Place::whole(path.display())))
}

/// The arrays are in memory twice for a moment: as read, and in the learner that they fill.
fn check_room(file_bytes: u64) -> Result<()> {
    let needed_mb = file_bytes >> 19;
    // Asking the machine takes longer than reading a small file.
    if needed_mb < SURELY_FREE_MB || needed_mb <= machine::memory_mb() {
        return Ok(());
    }
    let allowed_mb = machine::memory_mb();
    let cause = format!("opening it takes {needed_mb} MB, and this machine allows {allowed_mb} MB");
    Err(Error::new(ErrorKind::System, cause)
        .fix("open it on a machine with more memory")
        .for_want_of_memory())
}

fn decode<H: DeserializeOwned>(mut file: impl Read, size: u64) -> Result<(H, Tensors)> {
    let mut left = size;
    let mut next = |count: u64| -> Result<Vec<u8>> {
        left = left.checked_sub(count).ok_or_else(|| damaged("it ends too soon"))?;
        let mut bytes = vec![0; count as usize];
        file.read_exact(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    };
    // The crate's own reader refuses an index of over 100 MB, which a checkpoint with a large table has.
    let length = u64::from_le(bytemuck::pod_read_unaligned(&next(8)?));
    let index: Metadata = serde_json::from_slice(&next(length)?).map_err(damaged)?;
    if index.data_len() as u64 != size - 8 - length {
        return Err(damaged("its length is wrong"));
    }
    let json = index.metadata().as_ref().and_then(|metadata| metadata.get(METADATA_KEY));
    let json = json.ok_or_else(|| {
        Error::input("this file was not written by icelab")
            .fix("give a folder that `icelab train` made")
    })?;
    check_version(json)?;
    let mut tensors = Tensors::default();
    // The crate has checked that the arrays lie end to end.
    let mut arrays: Vec<(String, &TensorInfo)> = index.tensors().into_iter().collect();
    arrays.order_by_key(|(_, info)| info.data_offsets);
    for (name, TensorInfo { dtype, shape, data_offsets: (start, end) }) in arrays {
        let array = next((end - start) as u64)?;
        tensors = tensors.with(&name, Tensor::from_bytes(*dtype, shape, array));
    }
    if *json != signed(json.split_once(',').unwrap_or_default().1, &tensors) {
        return Err(damaged("its checksum is wrong"));
    }
    let Versioned { content, .. } = serde_json::from_str(json).map_err(damaged)?;
    Ok((content, tensors))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    type Header = HashMap<String, u32>;

    fn sample() -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        let tensors = Tensors::default()
            .with("a", Tensor::new(&[3], vec![1u32, 2, 3]))
            .with("b", Tensor::new(&[1, 2], vec![0.5f64, 4.0]));
        write(&folder.path().join("file"), &Header::from([("steps".into(), 7)]), &tensors).unwrap();
        fs::read(folder.path().join("file")).unwrap()
    }

    #[test]
    fn a_header_beyond_the_limit_of_other_readers_comes_back() {
        let bytes = sample();
        let (length, rest) = bytes.split_first_chunk().unwrap();
        let (index, data) = rest.split_at(u64::from_le_bytes(*length) as usize);
        let long = [index, &vec![b' '; 100_000_001]].concat();
        let bytes = [&(long.len() as u64).to_le_bytes()[..], &long, data].concat();
        assert_eq!(decode::<Header>(&*bytes, bytes.len() as u64).unwrap().0["steps"], 7);
    }

    #[test]
    fn no_changed_bit_and_no_cut_gives_other_contents() {
        let bytes = sample();
        let contents = |bytes: &[u8]| {
            let (header, tensors) = decode::<Header>(bytes, bytes.len() as u64).ok()?;
            Some((header["steps"], tensors.get::<u32>("a").ok(), tensors.get::<f64>("b").ok()))
        };
        let whole = contents(&bytes);
        assert_eq!(whole, Some((7, Some(vec![1, 2, 3]), Some(vec![0.5, 4.0]))));
        for bit in 0..8 * bytes.len() {
            let mut changed = bytes.clone();
            changed[bit / 8] ^= 1 << (bit % 8);
            assert!([None, whole.clone()].contains(&contents(&changed)), "bit {bit}");
            assert_eq!(contents(&bytes[..bit / 8]), None);
        }
    }
}
