//! Plain data of wavelens: options, processors, queries, replies and permalinks.
