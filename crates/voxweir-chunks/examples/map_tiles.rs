//! Paints a map tile while another thread makes a thumbnail of it, and spots the stale thumbnail.

use std::thread;

use voxweir_chunks::ChunkStore;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut tiles = ChunkStore::<[u32; 2], Vec<u8>>::new();

    let mut loan = tiles.lend([3, 5])?;
    let download = thread::spawn(move || {
        loan.fill(vec![40; 256 * 256]);
        loan
    });
    println!(
        "while it downloads, the tile is {:?}",
        tiles.ownership(&[3, 5])
    );
    tiles.give_back(download.join().expect("the download does not panic"))?;

    for paint in [Some(200), None] {
        let snapshot = tiles.snapshot(&[3, 5]).ok_or("the tile is missing")?;
        let thumbnail =
            thread::spawn(move || (snapshot.iter().max().copied(), snapshot.revision()));
        if let Some((shade, tile)) = paint.and_then(|shade| Some((shade, tiles.edit(&[3, 5])?))) {
            tile[0] = shade;
        }
        let (brightest, revision) = thumbnail.join().expect("the thumbnail does not panic");
        let is_current = tiles.revision(&[3, 5]) == Some(revision);
        assert_eq!(is_current, paint.is_none());
        assert_eq!(brightest, Some(if is_current { 200 } else { 40 }));
        let verdict = if is_current { "current" } else { "stale" };
        println!("the brightest texel is {brightest:?}, which is {verdict}");
    }
    Ok(())
}
