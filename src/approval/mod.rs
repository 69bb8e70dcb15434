//! Requests for approval, and what a person has answered.
