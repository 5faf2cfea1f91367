int32 grey_button
int32 white_button
