//! Finds many words in a text at once, in time that grows with the words plus the text.
//!
//! A caller chooses the secrets and can steer the answer, so one pass for each secret would let
//! it choose our work. This is Aho and Corasick's method: a tree of the words' prefixes, which
//! the text walks through once.

use std::collections::VecDeque;
use std::ops::Range;

/// The empty prefix. As a child or a sibling, it stands for none.
const ROOT: u32 = 0;

/// The parts of `text` that any word covers, in order. Parts that overlap are joined.
pub fn find_all(words: &[String], text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut tree = Tree::new();
    for word in words {
        if word.len() > text.len() {
            continue;
        }
        // A tree takes 20 times the bytes of its words. Starting another once it has outgrown
        // the text bounds that, and each pass over the text is paid for by as many bytes of words.
        if tree.nodes.len() > text.len() {
            tree.search(text, &mut found);
            tree = Tree::new();
        }
        tree.insert(word);
    }
    tree.search(text, &mut found);
    found
}

struct Tree {
    nodes: Vec<Node>,
    /// By byte. Most of a text starts no word, and this says so in one step.
    starts_a_word: [bool; 256],
}

/// A prefix of one or more words.
#[derive(Clone, Copy, Default)]
struct Node {
    last_byte: u8,
    first_child: u32,
    next_sibling: u32,
    /// The longest ending of this prefix that is a shorter prefix too.
    fallback: u32,
    /// The length of the longest word that this prefix ends in, or zero.
    word_length: u32,
}

impl Tree {
    fn new() -> Tree {
        Tree {
            nodes: vec![Node::default()],
            starts_a_word: [false; 256],
        }
    }

    fn insert(&mut self, word: &str) {
        let mut at = ROOT;
        for byte in word.bytes() {
            at = match self.child(at, byte) {
                Some(child) => child,
                None => self.add_child(at, byte),
            };
        }
        self.nodes[at as usize].word_length = word.len() as u32;
    }

    fn add_child(&mut self, parent: u32, last_byte: u8) -> u32 {
        let child = self.nodes.len() as u32;
        self.nodes.push(Node {
            last_byte,
            next_sibling: self.node(parent).first_child,
            ..Node::default()
        });
        self.nodes[parent as usize].first_child = child;
        self.starts_a_word[usize::from(last_byte)] |= parent == ROOT;
        child
    }

    /// Adds what this tree's words cover to `found`, which stays in order and without overlaps.
    fn search(mut self, text: &str, found: &mut Vec<Range<usize>>) {
        self.link_fallbacks();
        let mut earlier = std::mem::take(found).into_iter().peekable();
        let mut at = ROOT;
        for (end, byte) in (1..).zip(text.bytes()) {
            if at != ROOT || self.starts_a_word[usize::from(byte)] {
                at = self.step(at, byte);
                let length = self.node(at).word_length as usize;
                if length > 0 {
                    append(found, end - length..end);
                }
            }
            if let Some(part) = earlier.next_if(|part| part.end == end) {
                append(found, part);
            }
        }
    }

    /// Goes from short prefixes to long ones, since a fallback is shorter than its node.
    fn link_fallbacks(&mut self) {
        let mut parents = VecDeque::from([ROOT]);
        while let Some(parent) = parents.pop_front() {
            let mut child = self.node(parent).first_child;
            while child != ROOT {
                let mut node = self.node(child);
                if parent != ROOT {
                    node.fallback = self.step(self.node(parent).fallback, node.last_byte);
                }
                node.word_length = node.word_length.max(self.node(node.fallback).word_length);
                self.nodes[child as usize] = node;
                parents.push_back(child);
                child = node.next_sibling;
            }
        }
    }

    /// The longest prefix that the text ends in, once `byte` has followed the prefix `at`.
    fn step(&self, mut at: u32, byte: u8) -> u32 {
        loop {
            match self.child(at, byte) {
                Some(child) => return child,
                None if at == ROOT => return ROOT,
                None => at = self.node(at).fallback,
            }
        }
    }

    fn child(&self, parent: u32, byte: u8) -> Option<u32> {
        let mut child = self.node(parent).first_child;
        while child != ROOT {
            if self.node(child).last_byte == byte {
                return Some(child);
            }
            child = self.node(child).next_sibling;
        }
        None
    }

    fn node(&self, index: u32) -> Node {
        self.nodes[index as usize]
    }
}

/// Appends a part that ends no sooner than those in `found`, and joins it to any that it overlaps.
fn append(found: &mut Vec<Range<usize>>, mut part: Range<usize>) {
    while let Some(overlapped) = found.pop_if(|last| last.end > part.start) {
        part.start = part.start.min(overlapped.start);
    }
    found.push(part);
}
