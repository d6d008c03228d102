mod faults;
mod images;
mod loading;
mod ordering;
mod planted_bugs;
mod rig;
