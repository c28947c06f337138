-- No read for a wallet may be of a block before its last mined step, or before a bridge's last delivery.
create index mined_claims_by_wallet on claims (chain, wallet, block_number) where block_hash is not null;
create index crossings_by_fill on crossings (destination, seen_block) where state = 'filled';
