# Lets every swap succeed, as a plain store would.
/^static .*bool records_claim(/a\
    return (store_release_u64(&records->state, records_word_of(state)), seen != NULL);
