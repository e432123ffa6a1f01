//! The dictionary that tells where a line may break in Thai, which has no spaces between its words.

use icu_provider::prelude::*;
use icu_segmenter::provider::{
    SegmenterDictionaryAutoV1, SegmenterDictionaryExtendedV1, UCharDictionaryBreakData,
};
use zerovec::ZeroVec;

const TRIE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/thai.trie"));

pub struct ThaiDictionary;

pub fn has_thai(text: &str) -> bool {
    text.chars().any(|character| ('\u{e01}'..='\u{e5b}').contains(&character))
}

impl DataProvider<SegmenterDictionaryExtendedV1> for ThaiDictionary {
    fn load(&self, request: DataRequest) -> Result<DataResponse<SegmenterDictionaryExtendedV1>, DataError> {
        let trie =
            ZeroVec::parse_bytes(TRIE).ok().filter(|_| request.id.marker_attributes.as_str() == "thaidict");
        let trie_data = trie.ok_or(DataErrorKind::IdentifierNotFound.into_error())?;
        let payload = DataPayload::from_owned(UCharDictionaryBreakData { trie_data });
        Ok(DataResponse { metadata: Default::default(), payload })
    }
}

/// Lines of Chinese and Japanese break by rule, and need no dictionary.
impl DataProvider<SegmenterDictionaryAutoV1> for ThaiDictionary {
    fn load(&self, _: DataRequest) -> Result<DataResponse<SegmenterDictionaryAutoV1>, DataError> {
        Err(DataErrorKind::IdentifierNotFound.into_error())
    }
}
