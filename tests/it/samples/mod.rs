mod bound_client;
mod ops_service;
mod scorecard;
mod status_service;
