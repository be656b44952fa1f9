while true
{
}
