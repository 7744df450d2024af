mod bound_client;
mod bound_client_patches;
mod ops_service;
mod scorecard;
mod status_service;
