mod diagram;
mod exact;
mod suggestions;
mod typed;
mod varying;
