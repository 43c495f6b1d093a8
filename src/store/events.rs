//! TensorBoard's event files: records of protocol buffers, each with masked CRC-32C checksums.

use std::path::Path;

use crate::base::clock;
use crate::base::files;

const FIRST_FILE: &str = "events.out.tfevents.icelab";

fn varint(mut number: u64, bytes: &mut Vec<u8>) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// A field of a message that is text or another message.
fn field(number: u8, content: &[u8]) -> Vec<u8> {
    let mut bytes = vec![number << 3 | 2];
    varint(content.len() as u64, &mut bytes);
    [&bytes, content].concat()
}

/// An event at this moment, with `fields` after its time.
fn record(fields: &[u8]) -> Vec<u8> {
    let masked = |bytes: &[u8]| {
        crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
    };
    let now = clock::since_1970().as_secs_f64();
    let event = [&[1 << 3 | 1][..], &now.to_le_bytes(), fields].concat();
    let length = (event.len() as u64).to_le_bytes();
    [&length[..], &masked(&length), &event, &masked(&event)].concat()
}

/// The name of the next file in a log's folder, and what that begins with.
///
/// A running TensorBoard moves on only to a name that sorts later, and only if the last file is still
/// there. A session that starts at step 0 makes it drop the rows so far; it passes over the first start.
pub(super) fn next_file(folder: &Path) -> (String, Vec<u8>) {
    const STATUS_START: [u8; 2] = [1 << 3, 1];
    let version = record(&field(3, b"brain.Event:2"));
    if !files::exists(&folder.join(FIRST_FILE)) {
        return (FIRST_FILE.to_owned(), version);
    }
    let now = clock::since_1970();
    let start = record(&field(7, &STATUS_START));
    (format!("{FIRST_FILE}.{:017}", now.as_micros()), [version, start.clone(), start].concat())
}

pub(super) fn scalars(step: u64, values: impl Iterator<Item = (String, f32)>) -> Vec<u8> {
    let value = |(tag, value): (String, f32)| {
        field(1, &[&field(1, tag.as_bytes())[..], &[2 << 3 | 5], &value.to_le_bytes()].concat())
    };
    let mut fields = vec![2 << 3];
    varint(step, &mut fields);
    fields.extend(field(5, &values.flat_map(value).collect::<Vec<u8>>()));
    record(&fields)
}
