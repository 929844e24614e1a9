mod certainty;
mod known;
mod ranges;
mod stream;
mod trust;
