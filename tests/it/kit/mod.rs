mod archives;
mod endpoint;
mod grade;
mod hand_out;
mod hostile;
mod report;
mod sandbox;
